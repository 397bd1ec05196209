use piecework::prelude::*;

#[job]
fn mesh(#[each] i: usize, #[gather] vertices: &mut Vec<usize>) {
    let base = vertices.len();
    vertices.push(base + i);
}

#[job]
fn unique(#[each] i: usize, #[gather(append)] out: &mut std::collections::VecDeque<usize>) {
    assert!(!(*out).contains(&i));
}

#[job]
fn through_another_name(#[each] i: usize, #[gather] out: &mut Vec<usize>) {
    let list = &mut *out;
    list[0] = i;
}

#[job]
fn after_a_shadow(#[each] i: usize, #[gather] out: &mut Vec<usize>) {
    if let Some(out) = i.checked_sub(1) {
        println!("{out}");
    } else {
        Vec::pop(out);
    }
}

#[job]
fn in_a_closure(#[batch] all: &[usize], #[gather] out: &mut Vec<usize>) {
    let out = all.iter().find(|x| out.last() == Some(x));
}

fn main() {}
