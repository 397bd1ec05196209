//! Rows of equal and of unequal length, and arrays.

use std::sync::Barrier;

use piecework::prelude::*;
use piecework::rows;

use crate::support::{assert_mentions, in_every_pool, panic_message, with_workers};

#[job]
fn number(#[each] k: usize, #[each] row: &mut [usize]) {
    row.iter_mut().for_each(|element| *element += k + 1);
}

#[job]
fn list(#[each] row: &[usize], #[gather] all: &mut Vec<Vec<usize>>) {
    all.push(row.to_vec());
}

#[test]
fn plain_chunks_are_what_their_iterator_would_give() {
    for (len, row_len) in (0..12).flat_map(|len| [1, 2, 3, 5, usize::MAX].map(|row| (len, row))) {
        let data = Vec::from_iter(0..len);
        for (from_front, from_back) in [(0, 0), (1, 0), (0, 1), (2, 1)] {
            let (mut chunks, mut exact) = (data.chunks(row_len), data.chunks_exact(row_len));
            (0..from_front).for_each(|_| _ = (chunks.next(), exact.next()));
            (0..from_back).for_each(|_| _ = (chunks.next_back(), exact.next_back()));
            let mut all = Vec::new();
            list(chunks.clone(), &mut all).run();
            assert_eq!(all, Vec::from_iter(chunks));
            list(exact.clone(), &mut all).run();
            assert_eq!(all, Vec::from_iter(exact));
        }
    }
}

#[test]
fn short_rows_are_each_written_once() {
    in_every_pool(|| {
        for (len, row_len) in [(30_001, 3), (30_000, 4), (2, 3), (0, 1)] {
            let (mut plain, mut tracked) = (vec![0; len], Tracked::new(vec![0; len]));
            number(.., plain.chunks_mut(row_len)).run();
            number(.., tracked.chunks_mut(row_len)).batch_size(7).schedule();
            for_each((plain.chunks_mut(row_len), tracked.chunks(row_len)), |(to, from)| {
                assert_eq!(to.len(), from.len());
                to.iter_mut().zip(from).for_each(|(to, from)| *to += from);
            })
            .run();
            assert!(plain.into_iter().eq((0..len).map(|i| 2 * (i / row_len + 1))));
        }
        for_each(([(); 10].chunks_mut(4), &[4, 4, 2]), |(row, &len)| assert_eq!(row.len(), len))
            .run();
    });
}

/// Offsets from 5 on, of rows that are mostly short or empty.
fn random_offsets(rows: usize) -> Vec<usize> {
    let (mut rng, mut offsets) = (fastrand::Rng::with_seed(rows as u64), vec![5]);
    for row in 0..rows {
        let len = if rng.u8(..50) == 0 { rng.usize(..2000) } else { rng.usize(..4) };
        offsets.push(offsets[row] + len);
    }
    offsets
}

#[test]
fn uneven_rows_are_those_of_their_offsets() {
    in_every_pool(|| {
        for count in [0, 1, 2, 3000] {
            let wide = random_offsets(count);
            let narrow = Tracked::new(Vec::from_iter(wide.iter().map(|&offset| offset as u32)));
            let len = wide[count] + 2;
            let mut expected = vec![0; len];
            (0..count).for_each(|k| expected[wide[k]..wide[k + 1]].fill(2 * (k + 1)));
            let add = |(k, row): (usize, &mut [usize])| row.iter_mut().for_each(|x| *x += k + 1);

            let (mut plain, mut tracked) = (vec![0; len], Tracked::new(vec![0; len]));
            number(.., rows(&mut plain, &wide)).run();
            for_each((.., rows(&mut plain[..], &narrow)), add).batch_size(5).run();
            number(0..count, rows(&mut tracked, &narrow)).schedule();
            for_each((.., rows(tracked.slice_mut(..len - 1), narrow.slice(..))), add).schedule();
            assert!(plain == expected && *tracked.get() == expected);

            let mut all = Vec::new();
            list(rows(&tracked, &wide), &mut all).run();
            assert!(all.iter().eq(wide.windows(2).map(|row| &expected[row[0]..row[1]])));
            for_each((rows(&plain, &wide[..]), &all), |(row, listed)| assert_eq!(row, listed))
                .run();
        }
        number(0..0, rows(&mut [1], &[0_u32; 0])).run();
    });
}

#[test]
fn offsets_can_come_from_an_earlier_job() {
    in_every_pool(|| {
        let (mut data, mut offsets) = (Tracked::new(vec![0; 3]), Tracked::new(Vec::<u32>::new()));
        job_with(&mut offsets, |offsets| offsets.extend([0, 1, 3])).schedule();
        number(.., rows(&mut data, &offsets)).schedule();
        job_with(&mut offsets, Vec::clear).schedule();
        assert_eq!(*data.get(), [1, 2, 2]);
    });
}

#[test]
fn two_long_rows_among_many_short_ones_go_to_two_threads() {
    with_workers(&[1, 8], || {
        let offsets = Vec::from_iter([0, 500_000].into_iter().chain(1_000_000..1_010_000_usize));
        let (data, both) = (vec![0_u8; 1_010_000], Barrier::new(2));
        // One thread with both would wait for ever.
        for_each(rows(&data, &offsets), |row| _ = (row.len() > 1).then(|| both.wait())).run();
    });
}

#[test]
fn bad_offsets_fail_the_job_before_any_call() {
    let mut data = vec![0; 4];
    let mut message =
        |offsets: &[u32]| panic_message(|| number(.., rows(&mut data, offsets)).run());
    assert_mentions(&message(&[0, 3, 2, 4]), &["number", "row 1 starts at 3 but ends at 2"]);
    assert_mentions(&message(&[0, 2, 5]), &["number", "end at 5", "length 4"]);
    assert_eq!(data, [0; 4]);
}

#[test]
fn a_tracked_list_is_passed_as_arrays() {
    #[job]
    fn brighten(#[each] rgba: &mut [u8; 4], #[each] rgb: &[u8; 3]) {
        *rgba = [rgb[0], rgb[1], rgb[2], rgba[3] + 1];
    }

    #[job]
    fn count(pixels: &[[u8; 4]]) -> usize {
        pixels.len()
    }

    in_every_pool(|| {
        let (mut rgba, rgb) = (Tracked::new(vec![0; 8]), Tracked::new(vec![1, 2, 3, 4, 5, 6, 7]));
        brighten(rgba.as_chunks_mut::<4>(), rgb.slice(1..).as_chunks::<3>()).schedule();
        for_each(rgba.slice_mut(4..).as_chunks_mut::<2>(), |[a, b]| *a += *b).schedule();
        job_with(rgba.as_chunks_mut::<4>(), |pixels| pixels.reverse()).schedule();
        assert_eq!(count(rgba.as_chunks()).run(), 2);
        assert_eq!(*rgba.get(), [11, 6, 8, 1, 2, 3, 4, 1]);

        let error = for_each(rgb.as_chunks::<3>(), |_| ()).schedule().join().unwrap_err();
        assert_mentions(&error.to_string(), &["7 elements", "arrays of 3", "`slice` of 6"]);
    });
}
