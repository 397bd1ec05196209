use piecework::prelude::*;

#[job]
fn halt(#[each] _velocity: &mut Vec3) {}

fn main() {}
