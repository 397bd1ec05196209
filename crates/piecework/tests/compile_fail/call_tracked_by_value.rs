use piecework::prelude::*;

#[job]
fn print(#[each] x: &f32) {
    println!("{x}");
}

fn main() {
    let data = Tracked::new(vec![1.0_f32]);
    print(data).schedule();
}
