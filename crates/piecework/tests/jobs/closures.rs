//! Jobs that need no macro.

use std::sync::Arc;

use piecework::prelude::*;

use crate::support::in_every_pool;

#[test]
fn job_with_lends_whole_values() {
    in_every_pool(|| {
        let mut list = Tracked::new(vec![3, 1, 2]);
        let (mut text, step) = (Tracked::new(String::new()), Tracked::new(5));
        job_with(list.slice_mut(..2), |part| part.sort_unstable()).schedule();
        job_with((&mut list, &step), |(list, step)| list.push(*step)).schedule();
        let arguments =
            (&mut text, list.slice(1..), Some(&step), Arc::new('!'), piecework::all([&step]));
        job_with(arguments, |(text, part, step, end, all)| {
            *text = format!("{part:?}{step:?}{all:?}{end}")
        })
        .schedule();
        assert_eq!(text.get(), "[3, 2, 5]Some(5)[5]!");

        let (mut total, mut seen) = (0, std::collections::BTreeSet::new());
        job_with((&mut total, &mut seen, &step, &2), |(total, seen, step, times)| {
            *total = step * times;
            seen.insert(*step);
        })
        .run();
        assert_eq!((total, seen.len()), (10, 1));

        let mut plain = vec![1];
        job_with((&mut plain, &list), |(plain, list)| plain.extend(list)).run();
        assert_eq!(plain, [1, 1, 3, 2, 5]);
    });
}

#[test]
fn for_each_steps_through_elements_rows_and_indexes() {
    in_every_pool(|| {
        let mut grid = Tracked::new(vec![0; 6000]);
        let mut sums = Tracked::new([0; 2000]);
        for_each((.., &mut grid), |(i, cell)| *cell = i).schedule();
        for_each(grid.chunks_mut(3), |row| row.reverse()).schedule();
        for_each((&mut sums, grid.chunks(3)), |(sum, row)| *sum = row[0] + row[1]).schedule();
        for_each(sums.slice_mut(1..), |sum| *sum += 1000).schedule();
        assert_eq!(sums.get()[..3], [3, 1009, 1015]);

        let (mut plain, offset) = (vec![0; 2000], 1);
        for_each((&mut plain[..], &sums, 5..2005), |(x, sum, i)| *x = sum + i + offset).run();
        for_each(plain.chunks_mut(2), |pair| pair.swap(0, 1)).run();
        assert_eq!(plain[..2], [1016, 9]);
    });
}

#[test]
fn elements_may_themselves_borrow() {
    fn longest<T: AsRef<str> + Sync>(words: &[T], lens: &mut Vec<usize>) -> Option<usize> {
        for_each((words, &mut *lens), |(word, len)| *len = word.as_ref().len()).run();
        job_with((words, lens), |(_, lens)| lens.iter().max().copied()).run()
    }

    let text = String::from("a bcd ef");
    assert_eq!(longest(&text.split(' ').collect::<Vec<_>>(), &mut vec![0; 3]), Some(3));
}

#[test]
fn a_value_flows_from_one_job_to_the_next() {
    in_every_pool(|| {
        let mut list = job(|| vec![1, 2, 3]).schedule_value();
        for_each(&mut list, |x| *x *= 2).schedule();
        let sum = job_with(&list, |list| list.iter().sum::<i32>()).schedule_value();
        assert_eq!((sum.into_inner(), list.into_inner()), (12, vec![2, 4, 6]));
    });
}

#[test]
fn a_closure_that_only_panics_can_be_scheduled() {
    let handle = job(|| panic!("unwritten")).schedule();
    assert_eq!(handle.join().unwrap_err().panic_message(), Some("unwritten"));
}

#[test]
fn tasks_are_shared_even_if_their_last_runs_were_short() {
    crate::support::with_workers(&[1], || {
        let both_started = std::sync::Barrier::new(2);
        for run in 1..=1000 {
            let task = |_| {
                if run == 1000 {
                    both_started.wait();
                }
            };
            for_each(0..2, task).batch_size(1).run();
        }
    });
}
