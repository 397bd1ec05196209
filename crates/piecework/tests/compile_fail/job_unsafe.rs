use piecework::prelude::*;

#[job]
unsafe fn clear(#[each] x: &mut u8) {
    *x = 0;
}

fn main() {
    clear(&mut [1]).run();
}
