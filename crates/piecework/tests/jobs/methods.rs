//! Jobs in `impl` blocks.

use std::ops::AddAssign;
use std::sync::Arc;

use piecework::prelude::*;

use crate::support::in_every_pool;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Particle(f32);

impl Particle {
    const GRAVITY: f32 = 2.0;

    #[job]
    fn fall(#[each] particle: &mut Self) {
        particle.0 -= Self::GRAVITY;
    }

    #[job]
    fn spawn(count: usize) -> Vec<Particle> {
        vec![Self(0.0); count]
    }

    #[job]
    fn attract(self, #[each] other: &mut Self, share: f32) {
        other.0 += (self.0 - other.0) * share;
    }

    #[job]
    fn count_down(mut self, #[each] out: &mut f32) {
        self.0 -= 1.0;
        *out = self.0;
    }
}

#[test]
fn a_method_can_take_self_and_name_its_type() {
    in_every_pool(|| {
        let mut particles = Particle::spawn(3000).schedule_value();
        Particle::fall(&mut particles).schedule();
        Particle(6.0).attract(&mut particles, 0.5).schedule();
        assert_eq!(*particles.get(), [Particle(2.0); 3000]);
        let mut each_has_its_own = [0.0; 100];
        Particle(6.0).count_down(&mut each_has_its_own).run();
        assert_eq!(each_has_its_own, [5.0; 100]);
    });
}

struct Table<'name, T, const N: usize> {
    name: &'name str,
    values: [T; N],
}

impl<'name, T: Copy + AddAssign, const N: usize> Table<'name, T, N> {
    #[job]
    fn add_to(&self, #[each] i: usize, #[each] total: &mut T) {
        *total += self.values[i % N];
    }

    #[job]
    fn double(&mut self) {
        let Self { values, .. } = self;
        values.iter_mut().for_each(|value| *value += *value);
    }

    #[job]
    fn rename(&mut self, name: &'name str) -> &'name str {
        std::mem::replace(&mut self.name, name)
    }

    #[job]
    fn convert<U: From<T>>(
        &self,
        #[batch] range: std::ops::Range<usize>,
        #[gather] out: &mut Vec<U>,
    ) {
        out.extend(self.values[range].iter().map(|&value| U::from(value)));
    }

    #[job]
    fn first(self: Arc<Self>) -> T {
        self.values[0]
    }

    #[job]
    fn accumulate(#[each] total: &mut T, step: T)
    where
        Self: Sized,
    {
        *total += step;
    }
}

#[test]
fn a_generic_block_needs_no_bounds_for_the_job_system() {
    in_every_pool(|| {
        let name = String::from("new");
        let mut table = Table { name: "old", values: [1_u8, 2] };
        table.double().run();
        assert_eq!(table.rename(&name).run(), "old");
        let mut totals = Tracked::new(vec![10; 3]);
        Table::<u8, 2>::accumulate(&mut totals, 10).schedule();
        piecework::scope(|scope| drop(table.add_to(.., &mut totals).schedule_in(scope)));
        assert_eq!(*totals.get(), [22, 24, 22]);
        let mut wide = Vec::new();
        table.convert::<u64>(0..2, &mut wide).run();
        assert_eq!(wide, [2, 4]);
        let shared = Arc::new(Table { name: "", values: [7] });
        assert_eq!(*shared.first().schedule_value().get(), 7);
    });
}

#[test]
fn the_self_of_an_item_in_the_body_does_not_make_a_method() {
    macro_rules! items {
        ($($item:item)*) => { $($item)* };
    }
    #[job]
    fn free() -> u8 {
        struct Inner(u8);
        impl Inner {
            const ONE: Self = Self(1);
        }
        items! { impl Inner { const TWO: Self = Self(2); } }
        Inner::ONE.0 + Inner::TWO.0
    }

    assert_eq!(free().run(), 3);
}
