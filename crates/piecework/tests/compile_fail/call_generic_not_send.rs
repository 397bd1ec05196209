use piecework::prelude::*;

#[job]
fn consume<T>(value: T) {
    drop(value);
}

fn main() {
    consume(std::rc::Rc::new(1)).schedule();
}
