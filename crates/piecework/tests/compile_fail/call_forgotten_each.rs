use piecework::prelude::*;

#[job]
fn halve(x: &mut f32) {
    *x /= 2.0;
}

fn main() {
    let mut data = Tracked::new(vec![1.0_f32]);
    halve(&mut data).schedule();
}
