use piecework::Tracked;
use piecework::args::Writes;

// A bound brings the methods of its sealed supertraits into scope.
fn access<'a, T, A: Writes<'a, 'static, T>>(argument: &'a mut A) -> A::Access {
    argument.split().0
}

fn main() {
    let (mut number, mut text) = (Tracked::new(1_usize), Tracked::new(String::new()));
    std::mem::swap(&mut *access::<usize, _>(&mut number), &mut *access::<String, _>(&mut text));
}
