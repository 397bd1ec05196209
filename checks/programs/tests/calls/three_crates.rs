//! Instantiates generic jobs from one crate with a type from a second, with nothing registered.

use check_edition_2021::generic::{advance, advance_and_rank};
use check_programs::Metres;
use piecework::prelude::*;

#[test]
fn a_generic_job_runs_on_a_type_that_its_crate_has_never_seen() {
    const LEN: u32 = 10_000;
    let mut distances = Tracked::new(vec![Metres(1); LEN as usize]);
    let steps = Tracked::new(Vec::from_iter((0..LEN).rev().map(Metres)));

    advance(&mut distances, &steps).schedule();
    advance_and_rank(&mut distances, &steps).schedule();

    assert!(distances.get().iter().copied().eq((0..LEN).map(|step| Metres(1 + 2 * step))));
}
