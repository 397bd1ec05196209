//! What glam's types that are vectors inside cost a job with `lanes`, for docs/vectorizing.md.
//!
//! `cargo run --release -p bench-lanes --example glam_types`, and again with `--features glam/scalar-math`.

use glam::{Quat, Vec3, Vec3A};
use harness::{Suite, Timer};
use piecework::Pool;
use piecework::prelude::*;

const LEN: usize = 1 << 14;

/// Adds a row for one body, with `lanes` and without, over copies of `$start`.
macro_rules! row {
    ($suite:ident, $name:literal, $start:expr, |$value:ident: $ty:ty| $body:block) => {
        if let Some(row) = $suite.row($name) {
            #[job(lanes)]
            fn laned(#[each] $value: &mut $ty) $body

            #[job]
            fn plain(#[each] $value: &mut $ty) $body

            let sample = |timer: &mut Timer, run: fn(&mut [$ty])| {
                let mut values = vec![$start; LEN];
                timer.time(|| run(&mut values));
                assert!(values.iter().all(|value| value.is_finite() && *value != $start));
            };
            (row.per(LEN, "call").budget(15, 0.3))
                .ours(|timer| sample(timer, |values| laned(values).run()))
                .reference("no lanes", |timer| sample(timer, |values| plain(values).run()))
                .run();
        }
    };
}

fn main() {
    let suite = Suite::from_args("glam's types in lanes, on one thread");
    Pool::builder().workers(0).build().expect("it starts no thread").enter(|| {
        row!(suite, "Vec3", Vec3::X, |heading: Vec3| {
            for _ in 0..32 {
                *heading = (*heading + heading.cross(Vec3::Y) * 0.1).normalize();
            }
        });
        row!(suite, "Vec3A", Vec3A::X, |heading: Vec3A| {
            for _ in 0..32 {
                *heading = (*heading + heading.cross(Vec3A::Y) * 0.1).normalize();
            }
        });
        row!(suite, "Quat", Quat::IDENTITY, |facing: Quat| {
            for _ in 0..32 {
                *facing = (*facing * Quat::from_xyzw(0.1, 0.1, 0.1, 0.985)).normalize();
            }
        });
    });
    suite.finish();
}
