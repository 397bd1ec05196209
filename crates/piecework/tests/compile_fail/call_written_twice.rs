use piecework::prelude::*;

#[job]
fn swap(#[each] a: &mut u32, #[each] b: &mut u32) {
    std::mem::swap(a, b);
}

fn main() {
    let mut data = Tracked::new(vec![1]);
    swap(&mut data, &mut data).schedule();
}
