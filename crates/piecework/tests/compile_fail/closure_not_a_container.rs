use piecework::prelude::*;

fn main() {
    let mut count = Tracked::new(0_u32);
    for_each(&mut count, |_| ()).schedule();
}
