use piecework::prelude::*;

use std::cell::Cell;

#[job]
fn count(#[each] x: &u32, total: &Cell<u32>) {
    total.set(total.get() + x);
}

fn main() {}
