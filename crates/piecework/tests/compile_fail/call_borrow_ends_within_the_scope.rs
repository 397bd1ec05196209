use piecework::prelude::*;

fn main() {
    piecework::scope(|scope| {
        let mut data = vec![1];
        for_each(&mut data, |x| *x = 0).schedule_in(scope);
    });
}
