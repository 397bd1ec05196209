use piecework::prelude::*;

#[job]
fn collect(#[each] x: &u32, out: &mut Vec<u32>) {
    out.push(*x);
}

fn main() {
    collect(&[1], &mut Vec::new()).run();
}
