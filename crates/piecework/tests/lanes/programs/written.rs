//! Bodies that each set one trap. Those whose names begin with `laned` must also run in lanes.
#![allow(unused, non_snake_case)]

#[macro_use]
mod twins;

use std::cell::{Cell, RefCell};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use piecework::prelude::*;
use twins::*;

macro_rules! leave_if {
    ($condition:expr) => {
        if $condition {
            return;
        }
    };
}

/// Looks like a slice, and has side effects.
struct Chatty(usize);

impl Chatty {
    fn len(&self) -> u32 {
        effect(self.0, 3)
    }

    fn iter(&self) -> std::ops::Range<u32> {
        0..self.len()
    }
}

/// Adds to a variable when it is dropped.
struct Bump<'a>(&'a mut u32);

impl Drop for Bump<'_> {
    fn drop(&mut self) {
        *self.0 += 100;
    }
}

const CHATTY: Chatty = Chatty(0);
const LIMIT: u32 = 3;
const WEIGHTS: [u32; 4] = [2, 3, 5, 7];

fn first<'a>(a: &'a u32, _: &'a u32) -> &'a u32 {
    a
}

fn main() {
    check(&twins! {
        (i, x, y, n, table, out)
        laned_while {
            let mut v = *x % 1000 + 1;
            while v != 1 { v = if v % 2 == 0 { v / 2 } else { 3 * v + 1 }; y.a += effect(i, 1); }
        }
        laned_labels_and_values {
            y.a = 'outer: loop {
                'inner: for k in 0..*x % 7 {
                    let found = 'search: {
                        for j in 0..n { if effect(i, j + k) == 6 { break 'search j } }
                        if k == 3 { continue 'inner }
                        9
                    };
                    if found == 2 { break 'outer k }
                    y.b ^= found;
                }
                break 77;
            };
        }
        laned_shadowing {
            let mut v = *x;
            for k in 0..n {
                v = mix(v, k);
                let v = v % 4;
                for _ in 0..v { let v = effect(i, v); y.a += v; }
                let x = v as u8;
                y.small ^= x;
            }
            y.b = v ^ *x;
        }
        laned_patterns {
            let (mut a, Record { b, .. }) = (*x % 9, *y);
            let Some(limit) = a.checked_sub(2) else { return };
            match (limit, b % 2) {
                (0, _) => y.a = 1,
                (small @ 1..=2, 0) | (_, small) if small > 0 => while a > small { a -= effect(i, 1) },
                (other, _) => for k in (0..other).rev().step_by(2) { y.a += effect(i, k) },
            }
            if let Some(c) = a.checked_sub(1) && c > 1 { for k in 1..=c { y.b ^= k } }
        }
        laned_while_let {
            let mut rest = 0..*x % 6;
            while let Some(k) = rest.next() { y.a += effect(i, k) }
        }
        laned_cell {
            let count = Cell::new(0);
            while count.get() < *x % 5 { count.set(count.get() + effect(i, 1)) }
            y.a = count.get();
        }
        laned_stream_and_odd_sizes {
            let (mut stream, mut bytes, mut wide, unit) = (Stream(*x), [0_u8; 3], (1_u8, 0_u128), ());
            let mut best = None;
            while stream.draw() % 4 != 0 {
                bytes[1] = bytes[1].wrapping_add(1);
                wide.1 += u128::from(effect(i, 1)) << 70;
                best = Some(&table[stream.draw() as usize % 3]);
                let () = unit;
            }
            y.a = bytes[1] as u32 + (wide.1 >> 70) as u32 + best.map_or(0, |best| *best);
        }
        laned_shared_loops {
            let half = table.len() / 2;
            let part = &table[1..];
            for (k, &entry) in part.iter().enumerate().take(half) {
                for j in 0..k { y.a += effect(i, entry + table[j]) }
                if mix(*x, entry) % 4 == 0 { break }
            }
            for weight in WEIGHTS { y.b ^= weight }
        }
        laned_header_with_effects { for k in effect(i, 0)..effect(i, n) { y.a += effect(i, k) } }
        laned_header_that_would_panic {
            for _ in 0..2 { effect(i, 0); }
            if n > 0 { for k in 0..table[n as usize - 1] % 3 { y.a += k } }
        }
        laned_endless_range { for k in 250_u8.. { if effect(i, k.into()) >= 250 + *x % 5 { break } } }
        laned_items {
            const SCALE: u32 = 3;
            #[derive(Clone, Copy)]
            struct Pair(u32, u32);
            impl Pair { fn sum(self) -> u32 { return self.0 + self.1 } }
            let mut pair = Pair(0, 1);
            for _ in 0..*x % 9 { pair = Pair(pair.1, effect(i, twice(pair.sum()))) }
            fn twice(v: u32) -> u32 { v * SCALE }
            y.a = pair.0;
        }
        laned_gather_at_the_end {
            let mut v = *x;
            while effect(i, v) % 16 != 0 { v = mix(v, 1) }
            if v % 3 == 0 { out.push(v); out.push(i as u32) } else if v % 3 == 1 { out.push(1) }
        }
        laned_gather_and_return {
            for k in 0..*x % 50 { if effect(i, mix(*x, k)) % 20 == 0 { out.push(k); return; } }
        }
        laned_guard_within_a_turn {
            let mut sum = 0;
            for k in 0..*x % 5 { let bump = Bump(&mut sum); if effect(i, k) == 2 { break } }
            y.a = sum;
        }
        laned_format_strings {
            let v = *x % 4;
            for k in 0..v { y.a += effect(i, format!("{v:>0$}{k}", 2).len() as u32); assert!(k < v, "{i}") }
        }
        laned_bad_index { for k in 0..n { effect(i, k); effect(i, table[(*x % 9 + k) as usize]); } }
        laned_bad_divisor { for k in 0..n { effect(i, k); effect(i, 100 / ((*x % 300 + 1) ^ k)); } }
        laned_overflowing_remainder {
            for k in 0..n as i32 { effect(i, ((i32::MIN + (*x % 99) as i32) % (2 * k - 3)) as u32); }
        }
        laned_arithmetic {
            let mut v = u64::from(*x) << 29;
            for k in 1..n + 1 {
                v /= u64::from(k);
                y.a ^= effect(i, (f32::from_bits(mix(*x, k)) as i32 as u32) ^ (v as f64 * 0.5) as u32);
                y.b ^= (x / k) ^ (i % k as usize) as u32 ^ (*x as f32 / y.a as f32) as u8 as u32;
            }
        }
        laned_packed_dividend {
            #[derive(Clone, Copy)]
            #[repr(C, packed)]
            struct Packed { tag: u8, whole: u32, part: f32 }
            let mut p = Packed { tag: 1, whole: *x, part: *x as f32 };
            for k in 1..n + 1 { let by = k as f32; p.whole /= k; p.whole %= effect(i, k) | 64; p.part /= by; }
            y.a = p.whole ^ p.part as u32;
        }
        laned_panic_in_a_turn { for k in 0..n { assert!(effect(i, k) < 2 || i != 200, "call {i}") } }
        laned_capital_letters { let (N, mut L) = (*x % 4, 0); while L < N { L += effect(i, 1) } y.a = L }
        laned_closure_of_parameters { let add = |v: u32| v + n; for k in 0..3 { y.a = add(effect(i, k)) } }
        laned_late_inference {
            let mut found = None;
            if *x % 2 == 0 { for k in 0..2 { found = Some(effect(i, k) as f32) } } else { y.a = found.unwrap_or(4.0).sqrt() as u32 }
            y.b = found.is_some().into();
        }
        laned_own_array {
            let mut sums = [0_u32; 3];
            for k in 0..*x % 4 { for j in 0..3 { sums[j] += effect(i, k) } }
            for sum in sums.iter() { y.a += sum }
        }
        gather_in_a_loop { for k in 0..*x % 3 { out.push(k) } for k in 0..n { y.a += k } }
        gather_then_more { if *x % 2 == 0 { out.push(1) } for k in 0..n { y.a += k } out.push(y.a) }
        gather_of_an_item { for entry in table { if (*x ^ entry) % 9 == 0 { out.push(*entry); return; } } }
        destructor { let _kept = Noisy(i, 1); for k in 0..*x % 3 { effect(i, k); } }
        hidden_destructor { let v = Noisy(i, 1); let v = 2; for k in 0..v { effect(i, k); } }
        lock_guard { let lock = Mutex::new(*x); let mut v = lock.lock().unwrap(); for k in 0..n { *v ^= k } y.a = *v }
        cell_guard { let cell = RefCell::new(*x); let v = cell.borrow(); for _ in 0..n { y.a ^= *v } }
        temporary_in_a_header { for k in 0..Noisy(i, 2).get() { effect(i, k); } }
        temporary_in_a_scrutinee { match Noisy(i, *x % 3).get() { 0 => {} v => for k in 0..v { effect(i, k); } } }
        temporary_in_while_let { while let 0..3 = Noisy(i, y.a).1 { for k in 0..2 { y.a += effect(i, k) } } }
        extended_temporary { let _ = &Noisy(i, 1); for k in 0..2 { effect(i, k); } }
        partial_move { let pair = (Noisy(i, 1), *x % 3); drop(pair.0); for k in 0..n { y.a += pair.1 } }
        partial_move_by_pattern { let pair = (Stream(1), 2); let (stream, _) = pair; for k in 0..n { y.a += pair.1 } }
        moved_and_replaced { let mut v = Noisy(i, 1); v.consume(); for k in 0..n { effect(i, k); } v = Noisy(i, 2); y.a = v.1 }
        moved_before_leaving { let v = Stream(1); loop { drop(v); for k in 0..n { effect(i, k); } return; } }
        moved_on_one_path { let v = vec![*x]; for k in 0..n { if k == *x % 4 { drop(v); return } y.a ^= v[0] } }
        borrow_of_a_local { let v = *x; let r = &v; for k in 0..n { y.a ^= *r + k % 1 } }
        borrow_through_a_call { let (a, b) = (*x, 1); let r = first(&a, &b); for _ in 0..n { y.a ^= r } }
        borrow_of_an_element { let a = &mut y.a; for k in 0..n { *a += k } }
        borrow_by_a_closure { let mut sum = 0; let mut add = |v| sum += v; for k in 0..n { add(k) } y.a = sum }
        borrow_by_an_iterator { let own = [*x % 3, 2]; for &v in own.iter() { for k in 0..v { y.a += k } } }
        borrow_by_assignment { let v = *x; let mut r = &LIMIT; for _ in 0..n { y.a ^= *r; r = &v } }
                borrow_at_a_gather { let v = *x; let r = &v; out.push(*r) }
                borrow_in_a_tuple { let v = [*x, 1]; let parts = v.split_first(); for _ in 0..n { y.a ^= parts.unwrap().0 } }
        borrow_in_a_list { let v = *x; let mut all = Vec::new(); for _ in 0..n { all.push(&v) } y.a = all.len() as u32 }
        coerced_functions { let f = if *x % 2 == 0 { u32::reverse_bits } else { for k in 0..n { y.a += k } u32::swap_bytes }; y.b = f(1) }
        coerced_slices { let s = if *x % 2 == 0 { table } else { for k in 0..n { y.a += k } &WEIGHTS }; y.b = s[0] }
        pointer { let v = *x; let p: *const u32 = &v; for _ in 0..n { y.a ^= unsafe { *p } } }
        no_value_yet { let v; loop { y.a += 1; if y.a > 3 { v = y.a; break } } y.b = v }
        constant_in_a_pattern { match *x % 4 { LIMIT => for k in 0..LIMIT { y.a += k }, _ => {} } }
        hidden_return { for k in 0..n { leave_if!(*x % 3 == k); y.a += 1 } }
        custom_len { for k in 0..CHATTY.len() { y.a += k } }
        custom_iter { for k in CHATTY.iter() { y.a += k } }
        one_static { static CALLS: AtomicU32 = AtomicU32::new(0); for _ in 0..n { CALLS.fetch_add(1, Ordering::Relaxed); } }
        large_variable { let mut big = [0_u8; 100_000]; for k in 0..n { big[k as usize] = 1 } y.small = big[2] }
        loop_in_an_argument { y.a = mix(loop { y.b /= 7; if y.b < 9 { break y.b } }, { for k in 0..n { if k == 4 { return } } 1 }) }
        never_ends_normally { let v: f32 = loop { y.a += 1; if y.a > 6 { return } }; y.b = v as u32 }
        empty {}
    });
    other_signatures();
}

#[job(lanes)]
fn powers<T: Copy + std::ops::Mul<Output = T>, const N: usize>(#[each] value: &mut T, by: impl Fn(T) -> T + Copy) {
    let base = *value;
    for _ in 0..N {
        *value = by(*value * base);
    }
}

#[job(lanes)]
fn patterns(#[each] &(a, b): &(u32, u32), #[each] mut i: usize, #[each] name: &mut String, (step, _): (usize, u8), mut left: u32, suffix: Option<&str>) {
    while left < a + b {
        (left, i) = (left + 1, i + step);
    }
    name.push_str(&format!("{i}{}", suffix.unwrap_or("")));
}

#[job(lanes)]
fn others(#[each] me: &u32, #[each] count: &mut usize, all: &[u32]) {
    for other in all {
        if !std::ptr::eq(me, other) {
            *count += 1;
        }
    }
}

#[job(lanes)]
fn scratch(#[each] row: &mut [u32], #[temp] temp: &Temp) {
    let copy = temp.alloc_slice_fill(row.len(), row[0]);
    for (to, from) in row.iter_mut().zip(copy) {
        *to += *from;
    }
}

macro_rules! with_own_variable {
    ($sum:ident $body:block) => {
        #[job(lanes)]
        fn hygienic(#[each] $sum: &mut u32) {
            let v = 1;
            $body
            *$sum += v;
        }
    };
}
with_own_variable!(sum { let v = 10; for _ in 0..2 { *sum += v } });

fn other_signatures() {
    let mut values = vec![2.0_f64; 300];
    powers::<_, 2, _>(&mut values, |v| v + 1.0).run();
    assert_eq!(values, [11.0; 300]);

    let mut names = vec![String::from("n"); 2];
    patterns(&[(1, 2), (0, 0)], 5..7, &mut names, (10, 0), 1, Some(&Tracked::new(String::from("!")))).run();
    assert_eq!(names, ["n25!", "n6!"]);

    let (all, mut counts) = (vec![7; 40], vec![0; 40]);
    others(&all, &mut counts, &all).run();
    assert_eq!(counts, [39; 40]);

    let mut rows = Tracked::new(vec![1, 2, 3, 4, 5]);
    scratch(rows.chunks_mut(2)).run();
    assert_eq!(*rows.get(), [2, 3, 6, 7, 10]);

    let mut sums = [0; 3];
    hygienic(&mut sums).run();
    assert_eq!(sums, [21; 3]);
}
