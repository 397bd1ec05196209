//! What a plain function allows, a job allows with the same meaning.
#![forbid(clippy::unwrap_used, clippy::inline_always, unused_parens, unused_braces, unused_mut)]

use std::collections::VecDeque;

use piecework::prelude::*;

#[derive(Clone, Copy)]
struct Width<const N: usize>;

#[test]
fn an_expression_from_a_macro_keeps_its_grouping() {
    macro_rules! declare {
        ($n:expr, $pattern:pat) => {
            #[job]
            fn made() -> [u8; $n * 2] {
                Default::default()
            }
            #[job]
            fn filled(#[each] row: &mut [u8; $n * 2], _: Width<{ $n * 2 }>) {
                row.fill($n * 2);
            }
            #[job]
            fn bounded<T>(_: T, ($pattern): Result<u8, u8>) -> usize
            where
                T: Into<[u8; $n * 2]>,
            {
                size_of::<T>()
            }
        };
    }
    declare!(1 + 2, Ok(_) | Err(_));

    let mut rows = [made().run()];
    filled(&mut rows, Width::<6>).run();
    assert_eq!(rows, [[6; 6]]);
    assert_eq!(bounded([0; 6], Ok(0)).run(), 6);
}

#[test]
fn a_length_can_be_any_expression() {
    const WIDE: bool = true;
    #[job]
    fn lengths(a: &[f32; if WIDE { 8 } else { 4 }], b: [u8; size_of::<&u8>()]) -> [usize; 2] {
        [a.len(), b.len()]
    }

    assert_eq!(lengths(&[0.0; 8], Default::default()).run(), [8, size_of::<usize>()]);
}

#[test]
fn conditions_in_the_signature_are_evaluated() {
    #[job]
    fn add<#[cfg(false)] Absent, #[cfg(true)] const N: u32>(
        #[cfg_attr(true, each)] x: &mut u32,
        #[cfg(false)] absent: Absent,
        #[cfg_attr(false, each)] table: &[u32],
        #[cfg_attr(true, cfg_attr(true, cfg(test)), allow(unused_variables))] unused: u32,
    ) {
        *x += N + table[0];
    }

    let mut data = [1, 2];
    add::<10>(&mut data, &[100], 0).run();
    assert_eq!(data, [111, 112]);
}

#[test]
#[expect(non_upper_case_globals)]
fn constants_and_statics_can_have_any_name() {
    const count: usize = 1;
    const copy: usize = 2;
    const item_0: usize = 3;
    const argument_1: usize = 4;
    static index: usize = 5;
    static first: usize = 6;
    #[job]
    fn list(#[each] i: usize, _: u8, #[gather] out: &mut Vec<usize>) {
        out.push(i + count + copy + item_0 + argument_1 + index + first);
    }

    let mut found = Vec::new();
    list(0..2, 0, &mut found).run();
    assert_eq!(found, [21, 22]);
}

#[test]
fn names_from_different_macros_stay_apart() {
    macro_rules! declare {
        ($theirs:ident) => {
            #[job]
            fn subtract<F: for<'env> Fn(&'env u8) -> u8>(x: &u8, $theirs: &u8, f: F) -> u8 {
                f(x) - $theirs
            }
        };
    }
    declare!(x);

    assert_eq!(subtract(&5, &3, |x| *x).run(), 2);
}

#[test]
fn lint_attributes_cover_the_whole_job() {
    #[expect(dead_code)]
    #[job]
    fn never_used(#[each] _x: &mut u32) {}

    #[job]
    fn allowed_from_within() {
        #![allow(dead_code)]
    }

    #[job]
    #[rustfmt::skip]
    #[expect(unused_variables)]
    fn ignore(x: u8) -> u8 { 1 }

    assert_eq!(ignore(0).run(), 1);
}

#[test]
fn a_body_may_read_a_list_that_is_not_its_gather() {
    #[job]
    fn lengths(#[each] word: &String, #[gather] out: &mut VecDeque<usize>) {
        let total = [word].map(|out| out.len())[0]
            + match word.as_bytes() {
                out if !out.is_empty() => usize::from(out[0]),
                _ => 0,
            };
        out.push_back(total);
        let out = word;
        assert!(out.contains('a'));
    }
    #[job]
    fn without_repeats(#[each] x: &u8, #[gather(append, part)] out: &mut Vec<u8>) {
        if out.last() != Some(x) {
            out.push(*x);
        }
    }

    let mut found = VecDeque::new();
    lengths(&[String::from("ab")], &mut found).run();
    assert_eq!(found, [99]);
    let mut runs = vec![9];
    without_repeats(&[1, 1, 1, 1], &mut runs).batch_size(2).run();
    assert_eq!(runs, [9, 1, 1]);
}
