use piecework::prelude::*;

#[job]
fn print(value: std::rc::Rc<u32>) {
    println!("{value}");
}

fn main() {
    print(std::rc::Rc::new(1)).schedule();
}
