use piecework::prelude::*;

#[job(lanes)]
fn clear(#[batch] values: &mut [f32]) {
    values.fill(0.0);
}

fn main() {
    clear(&mut [1.0]).run();
}
