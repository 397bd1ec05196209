#![deny(dead_code)]

use piecework::prelude::*;

#[job]
fn forgotten(#[each] x: &mut u32) {
    *x += 1;
}

struct World;

impl World {
    #[job]
    fn forgotten(&self) {}
}

fn main() {
    let _ = World;
}
