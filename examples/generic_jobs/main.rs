//! Generic jobs need no registration, however indirectly they are instantiated.
//!
//! ```text
//! cargo run --release --example generic_jobs
//! ```

mod blend;
mod median;

use blend::{Blend, Colour, Heading};
use median::Median;
use piecework::prelude::*;

const LEN: usize = 100_000;

/// One job for every `T`. The macro adds the `Send` and `Sync` bounds that the parameters need.
#[job]
fn blend_towards<T: Blend>(#[each] value: &mut T, #[each] target: &T, amount: f32) {
    *value = value.blend(*target, amount);
}

/// A job that runs the generic job on its own plain references, once per step.
#[job]
fn settle<T: Blend>(values: &mut [T], targets: &[T], steps: u32) {
    for _ in 0..steps {
        blend_towards(values, targets, 0.5).run();
    }
}

/// Values that are on their way to their targets.
struct Tween<T> {
    values: Tracked<Vec<T>>,
    targets: Tracked<Vec<T>>,
}

impl<T: Blend> Tween<T> {
    fn new(from: T, to: T) -> Self {
        Self { values: Tracked::new(vec![from; LEN]), targets: Tracked::new(vec![to; LEN]) }
    }

    fn step(&mut self, amount: f32) -> JobHandle {
        blend_towards(&mut self.values, &self.targets, amount).schedule()
    }
}

/// Eases by a share that does not depend on the frame rate.
fn ease<T: Blend>(tween: &mut Tween<T>, seconds: f32, half_life: f32) -> JobHandle {
    tween.step(1.0 - piecework::math::exp2(-seconds / half_life))
}

/// Reaches `blend_towards` through three levels of generic functions, and then through a job.
fn animate<T: Blend>(name: &str, from: T, to: T) {
    let mut tween = Tween::new(from, to);
    for _frame in 0..60 {
        ease(&mut tween, 1.0 / 60.0, 1.0);
    }
    println!("{name}: from {from:.2?} towards {to:.2?}");
    println!("  after one half-life  {:.2?}", tween.values.get()[0]);

    settle(&mut tween.values, &tween.targets, 20).schedule();
    println!("  settled by a job     {:.2?}", tween.values.get()[0]);
}

fn main() {
    animate("volume", 0.0_f32, 1.0);
    animate("colour", Colour([1.0, 0.0, 0.0]), Colour([0.0, 0.5, 1.0]));
    animate("heading", Heading(350.0), Heading(30.0));

    let volumes = Tracked::new(Vec::from_iter((0..LEN).map(|i| (i as f32 / LEN as f32).powi(2))));
    let colours = Tracked::new(vec![Colour([0.9, 0.6, 0.3]); LEN]);
    let mut median_volume = Median::new(|volume: &f32| *volume);
    let mut median_green = Median::new(|colour: &Colour| colour.0[1]);
    median_volume.schedule(&volumes);
    median_green.schedule(&colours);
    println!("median volume {:.2}, median green {:.2}", median_volume.get(), median_green.get());
}
