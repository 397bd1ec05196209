use piecework::prelude::*;

#[job]
fn clear(#[each] x: &mut u32) {
    *x = 0;
}

fn main() {
    let mut data = Tracked::new(vec![1]);
    let before = data.get();
    clear(&mut data).schedule();
    println!("{before:?}");
}
