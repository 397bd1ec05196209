use piecework::prelude::*;

#[job]
fn print(#[each] x: f32) {
    println!("{x}");
}

fn main() {
    print(&[1.0]).run();
}
