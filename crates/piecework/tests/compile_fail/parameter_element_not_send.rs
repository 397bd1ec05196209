use piecework::prelude::*;

#[job]
fn renew(#[each] x: &mut std::rc::Rc<u32>) {
    *x = 0.into();
}

fn main() {}
