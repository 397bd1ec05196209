use piecework::prelude::*;

#[job]
struct Gravity(f32);

fn main() {
    let _ = Gravity(9.8).0;
}
