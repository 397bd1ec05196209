use piecework::prelude::*;

#[job(lanes)]
fn halve(#[each] x: &mut f32) {
    *x /= ;
}

fn main() {
    halve(&mut [1.0]).run();
}
