use piecework::prelude::*;

#[job]
fn halve(#[each] x: &mut f32) {
    *x /= 2.0;
}

fn main() {
    let data = Tracked::new(vec![1.0_f32]);
    halve(&data).schedule();
}
