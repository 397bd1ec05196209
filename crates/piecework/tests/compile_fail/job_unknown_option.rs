use piecework::prelude::*;

#[job(fast_math)]
fn halve(#[each] x: &mut f32) {
    *x /= 2.0;
}

fn main() {
    halve(&mut [1.0]).run();
}
