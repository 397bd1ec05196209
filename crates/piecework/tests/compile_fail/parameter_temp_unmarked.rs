use piecework::prelude::*;

#[job]
fn search(goal: u32, temp: &Temp) {
    temp.alloc(goal);
}

fn main() {
    search(1).run();
}
