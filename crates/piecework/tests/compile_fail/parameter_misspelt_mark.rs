use piecework::prelude::*;

#[job]
fn halve(#[eahc] x: &mut f32) {
    *x /= 2.0;
}

fn main() {
    halve(&mut [1.0]).run();
}
