use piecework::prelude::*;

#[job]
fn mirror(#[each] row: &mut [u8]) {
    row.reverse();
}

fn main() {
    let mut image = Tracked::new(vec![0_u8; 16]);
    mirror(&mut image).schedule();
}
