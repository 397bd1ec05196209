//! Problems that fork in two all the way down, with no cut-off.

pub enum Split<P> {
    Leaf(u64),
    /// A value to add to the sum of the two halves.
    Fork(u64, P, P),
}

pub trait Problem: Copy + Send + Sync {
    fn split(self) -> Split<Self>;

    fn solve(self) -> u64 {
        match self.split() {
            Split::Leaf(value) => value,
            Split::Fork(value, left, right) => value + left.solve() + right.solve(),
        }
    }

    fn forks(self) -> usize {
        match self.split() {
            Split::Leaf(_) => 0,
            Split::Fork(_, left, right) => 1 + left.forks() + right.forks(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Fibonacci(pub u64);

impl Problem for Fibonacci {
    #[inline]
    fn split(self) -> Split<Self> {
        match self.0 {
            n @ ..2 => Split::Leaf(n),
            n => Split::Fork(0, Self(n - 1), Self(n - 2)),
        }
    }
}

pub struct Tree {
    value: u64,
    children: Option<Box<[Tree; 2]>>,
}

impl Tree {
    pub fn new(depth: u64) -> Self {
        let children = (depth > 0).then(|| Box::new([Self::new(depth - 1), Self::new(depth - 1)]));
        Self { value: depth + 1, children }
    }
}

impl Problem for &Tree {
    #[inline]
    fn split(self) -> Split<Self> {
        match self.children.as_deref() {
            None => Split::Leaf(self.value),
            Some([left, right]) => Split::Fork(self.value, left, right),
        }
    }
}
