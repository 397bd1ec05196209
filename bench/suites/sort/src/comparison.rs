//! The comparison sorts, beside the methods of the same name in std and rayon.

use harness::{Row, Suite, Target};
use piecework::Job;
use piecework::sort::{sort_by, sort_unstable_by};
use rayon::slice::ParallelSliceMut;

use crate::element::Element;
use crate::input::{Case, Pattern};

pub fn rows<T: Element>(suite: &Suite) {
    for case in Case::all::<T>(suite) {
        if let Some(row) = case.row::<T>(suite, "stable sort") {
            let inputs = case.inputs::<T>();
            with_targets::<T>(row, case)
                .ours(case.side(&inputs, |data| sort_by(data, T::compare).run()))
                .peer("rayon", case.side(&inputs, |data| data.par_sort_by(T::compare)))
                .peer("std", case.side(&inputs, |data| data.sort_by(T::compare)))
                .run();
        }
        if let Some(row) = case.row::<T>(suite, "unstable sort") {
            let inputs = case.inputs::<T>();
            with_targets::<T>(row, case)
                .ours(case.side(&inputs, |data| sort_unstable_by(data, T::compare).run()))
                .peer("rayon", case.side(&inputs, |data| data.par_sort_unstable_by(T::compare)))
                .peer("std", case.side(&inputs, |data| data.sort_unstable_by(T::compare)))
                .run();
        }
    }
}

fn with_targets<T: Element>(mut row: Row<'_>, case: Case) -> Row<'_> {
    if case.pattern == Pattern::Random && case.len >= 1_000_000 {
        row = row.target(Target::times(if T::IS_INDIRECT { 1.0 } else { 1.3 }, "rayon"));
    }
    row.target(Target::times(0.95, "std"))
}
