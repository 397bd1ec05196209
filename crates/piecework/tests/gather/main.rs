//! Gathers, `MultiMap`, and the ready jobs, each against a plain loop.

mod collections;
mod direct;
mod filter;
mod heavy;
mod mesh;
mod multi_map;
mod prefix_sum;
mod shapes;
#[path = "../support/mod.rs"]
mod support;
mod wrappers;

use piecework::Gather;
use piecework::prelude::*;

fn random_numbers(len: usize, bound: u32) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| rng.u32(..bound)).collect()
}

#[job]
fn gather_with<G: Gather, F: Fn(&mut G, usize)>(#[each] i: usize, #[gather] out: &mut G, add: &F) {
    add(out, i);
}

/// Gathers `add` over `0..len` in a job, twice so that the second run reuses the first's parts.
fn gathered<G>(len: usize, empty: G, add: impl Fn(&mut G, usize) + Sync) -> G
where
    G: Gather + Sync + 'static,
{
    let mut out = Tracked::new(empty);
    for _ in 0..2 {
        gather_with::<G, _>(0..len, &mut out, &add).batch_size(len / 40 + 1).run();
    }
    out.into_inner()
}
