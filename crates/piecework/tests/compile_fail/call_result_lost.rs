use piecework::prelude::*;

#[job]
fn answer() -> u32 {
    42
}

fn main() {
    answer().schedule();
}
