use piecework::prelude::*;

#[job]
fn first(names: &[String]) -> &str {
    &names[0]
}

fn main() {
    first(&[String::new()]).run();
}
