use piecework::prelude::*;

#[job]
fn indexes(names: &[String]) -> impl Iterator<Item = usize> + use<> {
    0..names.len()
}

fn main() {
    indexes(&[String::new()]).run().count();
}
