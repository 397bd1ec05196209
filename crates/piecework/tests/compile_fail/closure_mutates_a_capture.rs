use piecework::prelude::*;

fn main() {
    let mut total = 0;
    for_each(0..10, |i| total += i).run();
}
