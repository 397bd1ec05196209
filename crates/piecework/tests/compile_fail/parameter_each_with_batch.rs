use piecework::prelude::*;

#[job]
fn add(#[each] sum: &mut f32, #[batch] terms: &[f32]) {
    *sum += terms[0];
}

fn main() {
    add(&mut [0.0], &[1.0]).run();
}
