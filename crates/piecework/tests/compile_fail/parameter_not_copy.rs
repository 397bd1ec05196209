use piecework::prelude::*;

#[job]
fn label(#[each] name: &mut String, prefix: String) {
    name.insert_str(0, &prefix);
}

fn main() {
    label(&mut [String::new()], String::new()).run();
}
