//! One octave of each noise, at points that are given in an array for each axis.

use std::hint::black_box;

use ::noise::NoiseFn;
use fastnoise_lite::{CellularDistanceFunction, FastNoiseLite, NoiseType};
use harness::Target;
use piecework::math::noise;
use piecework::{Job, job};
use quick_noise::simd::SimdSliceIterExt;
use quick_noise::{BatchNoise, Fbm, Grid};

use crate::{LEN, Sampler, Work, side};

/// The points are rows of a grid, which suits the peers' branches best.
const ROW: usize = 256;
const SPACING: f32 = 1.0 / 32.0;
const SEED: u32 = 1;

type Axes = [Vec<f32>; 3];

macro_rules! ours {
    ($function:ident, $($axis:ident),*) => {{
        #[job]
        fn apply($(#[each] $axis: &f32,)* #[each] out: &mut f32, seed: u32) {
            *out = noise::$function([$(*$axis),*], seed);
        }
        at_points(|[$($axis,)* ..], out| apply($($axis,)* out, black_box(SEED)).run())
    }};
}

macro_rules! row {
    ($function:ident, $n:literal ($($axis:ident),*), $noise:expr, $lite:ident, $quick:ident) => {{
        let (generator, lite) = ($noise, lite(NoiseType::$lite));
        let noise = per_point(move |[$($axis,)* ..]| generator.get([$(f64::from($axis)),*]) as f32);
        let lite = per_point(move |[x, y, z]| {
            if $n == 2 { lite.get_noise_2d(x, y) } else { lite.get_noise_3d(x, y, z) }
        });
        let quick = at_points(|[$($axis,)* ..], out| {
            BatchNoise::<$n, Fbm, quick_noise::$quick>::builder($($axis.simd_iter_static()),*)
                .octaves(1)
                .frequency(1.0)
                .fill(out);
        });
        Work {
            name: format!("{} noise in {}D", stringify!($function), $n),
            ours: ours!($function, $($axis),*),
            peers: vec![("noise", noise), ("fastnoise-lite", lite)],
            native: Some(("quick-noise, native", quick)),
            targets: vec![Target::times_best_of(5.0, &["noise", "fastnoise-lite"])],
        }
    }};
}

pub fn rows() -> impl Iterator<Item = Work> {
    use ::noise::{Perlin, Simplex, Worley};
    let worley = || Worley::new(SEED).set_return_type(::noise::core::worley::ReturnType::Distance);
    // Given the grid and not its points, quick-noise works out each cell once.
    let whole_grid = at_points(|_, out| {
        let grid = Grid::<2>::new(ROW, LEN / ROW);
        grid.builder::<Fbm, quick_noise::Perlin>().octaves(1).frequency(SPACING).fill(out);
    });
    [
        row!(simplex, 2(x, y), Simplex::new(SEED), OpenSimplex2, Simplex),
        row!(simplex, 3(x, y, z), Simplex::new(SEED), OpenSimplex2, Simplex),
        row!(perlin, 2(x, y), Perlin::new(SEED), Perlin, Perlin),
        row!(perlin, 3(x, y, z), Perlin::new(SEED), Perlin, Perlin),
        row!(cellular, 2(x, y), worley(), Cellular, Cellular),
        row!(cellular, 3(x, y, z), worley(), Cellular, Cellular),
        Work {
            name: "perlin noise in 2D, as a whole grid".into(),
            ours: ours!(perlin, x, y),
            peers: vec![],
            native: Some(("quick-noise, native", whole_grid)),
            targets: vec![],
        },
    ]
    .into_iter()
}

fn lite(kind: NoiseType) -> FastNoiseLite {
    let mut lite = FastNoiseLite::with_seed(SEED.cast_signed());
    lite.set_noise_type(Some(kind));
    lite.set_frequency(Some(1.0));
    lite.set_cellular_distance_function(Some(CellularDistanceFunction::Euclidean));
    lite
}

fn per_point(field: impl Fn([f32; 3]) -> f32 + 'static) -> Sampler {
    at_points(move |[xs, ys, zs], out| {
        for (((&x, &y), &z), out) in xs.iter().zip(ys).zip(zs).zip(out) {
            *out = field([x, y, z]);
        }
    })
}

/// Each crate has a field of its own, so the check is only that it varies, and does so smoothly.
fn at_points(fill: impl Fn(&Axes, &mut [f32]) + 'static) -> Sampler {
    let axis =
        |step: fn(usize) -> usize| (0..LEN).map(|i| step(i) as f32 * SPACING - 2.1).collect();
    let axes = [axis(|i| i % ROW), axis(|i| i / ROW), axis(|_| 0)];
    side(
        move |results| fill(&axes, results),
        |results| {
            let change = |gap: usize| -> f32 {
                results.iter().zip(&results[gap..]).map(|(a, b)| (a - b).abs()).sum()
            };
            assert!(change(16) > 3.0 * change(1) && change(1) > 0.0, "it is not noise");
        },
    )
}
