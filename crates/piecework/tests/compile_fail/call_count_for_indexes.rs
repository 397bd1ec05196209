use piecework::prelude::*;

#[job]
fn print(#[each] i: usize) {
    println!("{i}");
}

fn main() {
    print(10_usize).schedule();
}
