use piecework::prelude::*;

#[job]
fn total(#[each] x: &u32, #[gather] sum: &mut u32) {
    *sum += x;
}

fn main() {
    total(&[1], &mut Tracked::new(0)).run();
}
