//! Problems that fork in two all the way down, with no cut-off.

use std::array;

pub enum Split<P> {
    Leaf(u64),
    /// A value to add to the sum of the two halves.
    Fork(u64, P, P),
}

pub trait Problem: Send + Sized {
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
    /// Its nodes are allocated in the order of a visit, which the CPU can prefetch.
    pub fn new(depth: u64) -> Self {
        let leaf = || Self { value: 1, children: None };
        let mut children = (depth > 0).then(|| Box::new([leaf(), leaf()]));
        if let Some(children) = &mut children {
            **children = [Self::new(depth - 1), Self::new(depth - 1)];
        }
        Self { value: depth + 1, children }
    }

    /// Each node is allocated after its children, so that a visit waits for memory.
    pub fn bottom_up(depth: u64) -> Self {
        let child = || Self::bottom_up(depth - 1);
        Self { value: depth + 1, children: (depth > 0).then(|| Box::new([child(), child()])) }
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

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Aabb {
    low: [f32; 3],
    high: [f32; 3],
}

impl Aabb {
    /// Small boxes in clusters of many sizes, so that their hierarchy is uneven.
    pub fn scene(count: usize) -> Vec<Self> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut place = || {
            let low = [(); 3].map(|()| random.f32().powi(3) * 1000.0);
            Self { low, high: low.map(|low| low + random.f32()) }
        };
        Vec::from_iter((0..count).map(|_| place()))
    }

    fn union(self, other: Self) -> Self {
        Self {
            low: array::from_fn(|axis| self.low[axis].min(other.low[axis])),
            high: array::from_fn(|axis| self.high[axis].max(other.high[axis])),
        }
    }
}

/// Builds a bounding volume hierarchy with a box in each leaf. Its value is the sum of their depths.
pub struct Bvh<'a> {
    pub boxes: &'a mut [Aabb],
    /// The inner nodes in preorder, which are one fewer.
    pub nodes: &'a mut [Aabb],
}

impl Problem for Bvh<'_> {
    /// Splits at the middle of the longest axis.
    #[inline]
    fn split(self) -> Split<Self> {
        let Self { boxes, nodes: [node, nodes @ ..] } = self else { return Split::Leaf(0) };
        *node = boxes.iter().copied().fold(boxes[0], Aabb::union);
        let extent = |axis: usize| node.high[axis] - node.low[axis];
        let axis = (0..3).max_by(|&a, &b| extent(a).total_cmp(&extent(b))).unwrap_or(0);
        let centre = |aabb: &Aabb| aabb.low[axis] + aabb.high[axis];
        let (len, mut below) = (boxes.len(), 0);
        for index in 0..len {
            let is_below = centre(&boxes[index]) < centre(node);
            boxes.swap(index, below);
            below += usize::from(is_below);
        }
        let (left, right) = boxes.split_at_mut(if below % len == 0 { len / 2 } else { below });
        let (left_nodes, right_nodes) = nodes.split_at_mut(left.len() - 1);
        let left = Self { boxes: left, nodes: left_nodes };
        Split::Fork(len as u64, left, Self { boxes: right, nodes: right_nodes })
    }
}
