use piecework::prelude::*;

#[job]
fn scale(#[each] x: &mut f32, factor: f64) {
    let factor: f32 = factor;
    *x *= factor;
}

fn main() {
    scale(&mut [1.0], 2.0).run();
}
