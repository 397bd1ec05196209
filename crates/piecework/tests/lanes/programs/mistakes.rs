//! Each body has one mistake, or one cause for a warning.
use piecework::prelude::*;

#[job(lanes)]
fn unknown_name(#[each] x: &mut u32) { for k in 0..4 { *x += kk } }
#[job(lanes)]
fn wrong_type(#[each] x: &mut u32) { let t = 1.0_f32; while *x < 9 { *x = t } }
#[job(lanes)]
fn wrong_condition(#[each] x: &mut u32) { while *x { *x -= 1 } }
#[job(lanes)]
fn unknown_method(#[each] x: &mut f32) { let t = *x; for _ in 0..4 { *x += t.lenght() } }
#[job(lanes)]
fn unknown_field(#[each] x: &mut u32) { let t = (1, 2); *x = t.2; for _ in 0..4 { *x += t.0 } }
#[job(lanes)]
fn not_mutable(#[each] x: &mut u32) { let t = 0; while t < *x { t += 1 } *x = t }
#[job(lanes)]
fn shared_element(#[each] x: &u32) { for _ in 0..4 { *x += 1 } }
#[job(lanes)]
fn moved(#[each] x: &mut u32) { let v = vec![1]; for _ in 0..*x { drop(v) } }
#[job(lanes)]
fn not_an_iterator(#[each] x: &mut u32, n: u32) { for _ in n { *x += 1 } }
#[job(lanes)]
fn not_an_iterator_of_its_own(#[each] x: &mut u32) { for _ in *x { for _ in 0..2 { *x += 1 } } }
#[job(lanes)]
fn wrong_index(#[each] x: &mut u32, table: &[u32]) { while *x > 0 { *x = table[*x] } }
#[job(lanes)]
fn no_table(#[each] x: &mut usize, n: usize) { while *x > 0 { *x = n[*x] } }
#[job(lanes)]
fn wrong_divisor(#[each] x: &mut f32, n: u32) { while *x > 1.0 { *x = *x / n } }
#[job(lanes)]
fn wrong_divisor_in_place(#[each] x: &mut f32, n: u32) { while *x > 1.0 { *x /= n } }
#[job(lanes)]
fn wrong_cast(#[each] x: &mut u32, pair: (f32, f32)) { while *x > 1 { *x = pair as u32 } }
#[job(lanes)]
fn stray_break(#[each] x: &mut u32) { if *x > 1 { break } }
#[job(lanes)]
fn returns_a_value(#[each] x: &mut u32) { while *x > 1 { return 5 } }
#[job(lanes)]
fn value_left_over(#[each] x: &mut u32) { for k in 0..4 { *x + k } }
#[job(lanes)]
fn unused(#[each] x: &mut u32) { let mut t = 1; for k in 0..4 { *x += t } }

fn main() {}
