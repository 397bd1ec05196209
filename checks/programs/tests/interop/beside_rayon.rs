//! rayon and Piecework in one process, each called from the other's threads.

use piecework::prelude::*;
use rayon::prelude::*;

use crate::support::watchdog;

#[test]
fn a_job_uses_a_parallel_iterator() {
    watchdog(|| {
        let mut numbers = Tracked::new(vec![0_u64; 10_000]);
        for_each((.., &mut numbers), |(i, number)| *number = i as u64).schedule();
        let total = job_with(&numbers, |numbers| numbers.par_iter().sum::<u64>()).schedule_value();
        assert_eq!(*total.get(), 49_995_000);
    });
}

#[test]
fn rayons_threads_run_schedule_and_wait_for_jobs() {
    watchdog(|| {
        let offset = job(|| 1).schedule_value();
        let mut rows = vec![vec![0; 2000]; 64];
        rows.par_iter_mut().enumerate().for_each(|(y, row)| {
            let value = job_with(&offset, move |offset| y + offset).schedule_value().into_inner();
            for_each(row, |cell| *cell = value).run();
        });
        assert!(rows.iter().enumerate().all(|(y, row)| row[..] == [y + 1; 2000]));
    });
}
