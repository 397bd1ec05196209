use piecework::prelude::*;

fn main() {
    let mut data = Tracked::new(vec![1]);
    for_each((&mut data, &data), |(a, b)| *a += b).schedule();
}
