use piecework::prelude::*;

#[job]
fn halt(#[each] _velocity: &mut Velocity) {}

fn main() {}
