use piecework::prelude::*;

#[job]
fn square(#[each] x: &f32) -> f32 {
    x * x
}

fn main() {
    square(&[1.0]).run();
}
