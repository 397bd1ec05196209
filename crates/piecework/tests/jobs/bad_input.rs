//! Arguments that are wrong in ways that only show when the job starts.

use piecework::prelude::*;

use crate::support::{assert_mentions, in_every_pool, panic_message};

#[job]
fn copy(#[each] _index: usize, #[each] to: &mut u8, #[each] from: &u8) {
    *to = *from;
}

#[job]
fn fill(#[each] row: &mut [u8]) {
    row.fill(1);
}

fn error_of(job: impl Job<'static, Output = ()>) -> String {
    job.schedule().join().unwrap_err().to_string()
}

fn bytes(len: usize) -> Tracked<Vec<u8>> {
    Tracked::new(vec![0; len])
}

#[test]
fn unequal_lengths_name_both_parameters() {
    in_every_pool(|| {
        let error = error_of(copy(.., &mut bytes(3), &bytes(4)));
        assert_mentions(&error, &["`copy`", "`to` has length 3", "`from` has length 4", file!()]);
        let error = error_of(for_each((0..2, &bytes(4)), |_| ()).named("pairs"));
        assert_mentions(&error, &["`pairs`", "argument 1 has length 2", "argument 2 has length 4"]);
        assert_mentions(&error_of(for_each(.., |_| ())), &["`..`", "0..n"]);
    });
}

#[test]
fn a_range_that_does_not_fit_gives_the_numbers() {
    in_every_pool(|| {
        let error = error_of(copy(.., bytes(5).slice_mut(2..9), &bytes(7)));
        assert_mentions(&error, &["`copy`", "2..9", "length 5"]);
        assert_mentions(
            &error_of(copy(.., &mut bytes(0), bytes(5).slice(6..))),
            &["6..", "length 5"],
        );
        let (start, end) = (4, 2);
        assert_mentions(&error_of(copy(.., &mut bytes(0), bytes(5).slice(start..end))), &["4..2"]);
    });
}

#[test]
fn sizes_of_zero_name_the_job() {
    in_every_pool(|| {
        assert_mentions(&error_of(fill(bytes(6).chunks_mut(0))), &["`fill`", "chunk size", "is 0"]);
        let message = panic_message(|| fill(bytes(6).chunks_mut(2)).batch_size(0).run());
        assert_mentions(&message, &["`fill`", "batch size of 0"]);
        let message = panic_message(|| fill(bytes(6).chunks_mut(2)).max_threads(0).run());
        assert_mentions(&message, &["`fill`", "thread limit of 0"]);
    });
}

#[test]
fn a_panic_reaches_the_waiter_with_the_jobs_name_and_the_pool_lives_on() {
    in_every_pool(|| {
        let failing = || for_each(0..10_000, |i| assert_ne!(i, 7777, "bad index")).named("scan");
        assert_mentions(&panic_message(|| failing().run()), &["`scan`", "bad index"]);
        assert_mentions(
            &panic_message(|| failing().schedule().complete()),
            &["`scan`", "bad index"],
        );
        assert_eq!(*job(|| 1).schedule_value().get(), 1);
    });
}

#[test]
fn a_name_cannot_drive_the_terminal() {
    let error = error_of(job(|| panic!("boom")).named(String::from("a\x1b[2Jb")));
    assert_mentions(&error, &["`a\\u{1b}[2Jb`"]);
}
