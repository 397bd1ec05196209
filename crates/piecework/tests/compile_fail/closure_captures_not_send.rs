use piecework::prelude::*;

fn main() {
    let value = std::rc::Rc::new(1);
    job(move || println!("{value}")).schedule();
}
