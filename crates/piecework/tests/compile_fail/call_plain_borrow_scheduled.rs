use piecework::prelude::*;

#[job]
fn clear(#[each] x: &mut u32) {
    *x = 0;
}

fn main() {
    let mut data = vec![1];
    clear(&mut data).schedule();
}
