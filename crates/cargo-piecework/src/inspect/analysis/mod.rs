//! From a function's machine code to a verdict on each of its loops.
//!
//! The machine code alone decides. Line tables only say which loops stem from the same source.

mod author;
mod body;
mod callee;
mod cause;
mod components;
mod evidence;
mod fixes;
mod graph;
mod judge;
mod laned;
mod nest;
mod outer;
mod roles;
mod values;
mod verdict;

use std::ops::Range;

pub use author::{Author, is_pieceworks};
pub use callee::{Callee, Returns};
pub use cause::Cause;
pub use graph::Graph;
pub use laned::IN_ORDER;
pub use verdict::{Reason, Verdict, Width};

use crate::inspect::binary::{Binary, FunctionId, Lines, Location};
use crate::inspect::catalog;
use body::Body;

/// The part that a loop plays in its function.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// An innermost loop that does the bulk of a source loop's work.
    Main(Verdict),
    /// It handles what the loop with this index leaves over.
    Remainder(usize),
    /// It takes only a few turns, or is std's own, beside a vector loop.
    Leftover,
    /// It is in a laned entry, and moves variables or lanes, or pushes to a gather.
    Bookkeeping,
    /// It holds other loops. It has a verdict only if its own scalar work may outweigh theirs.
    Outer(Option<Verdict>),
}

impl Role {
    pub fn verdict(&self) -> Option<&Verdict> {
        match self {
            Self::Main(verdict) => Some(verdict),
            Self::Outer(verdict) => verdict.as_ref(),
            _ => None,
        }
    }

    fn passes(&self) -> bool {
        self.verdict().is_some_and(Verdict::passes)
    }
}

#[derive(Debug)]
pub struct Loop {
    /// Indexes into the graph's instructions, in ascending order.
    pub instructions: Vec<Range<usize>>,
    /// 1 for a loop that is inside no other.
    pub depth: usize,
    pub location: Option<Location>,
    pub role: Role,
    /// Whether it is the loop that `#[job]` writes for a job that takes rows.
    pub is_over_rows: bool,
}

impl Loop {
    pub fn first_instruction(&self) -> usize {
        self.instructions[0].start
    }

    /// Whether `other` is this loop, or inside it.
    pub fn contains(&self, other: &Self) -> bool {
        self.instructions.iter().any(|range| range.contains(&other.first_instruction()))
    }

    pub fn size(&self) -> usize {
        self.instructions.iter().map(Range::len).sum()
    }
}

/// Everything known about one function.
#[derive(Debug)]
pub struct Analysis {
    pub graph: Graph,
    /// In address order.
    pub loops: Vec<Loop>,
    /// The loop that decides the verdict: the deepest and largest of those that fail, or of all.
    pub hot_loop: Option<usize>,
    pub verdict: Verdict,
}

impl Analysis {
    pub fn new(binary: &Binary, lines: &Lines, returns: &Returns, function: FunctionId) -> Self {
        let graph = Graph::new(binary, function, returns);
        let has_lanes = catalog::is_laned_entry(binary.functions[function].name());
        let loops = roles::assign(binary, lines, &graph, &nest::find(&graph), has_lanes);
        let judged = loops
            .iter()
            .enumerate()
            .filter_map(|(index, found)| Some((index, found, found.role.verdict()?)));
        let hottest = judged.max_by_key(|&(_, found, verdict)| {
            (!verdict.passes(), !matches!(verdict, Verdict::Unsure(_)), found.depth, found.size())
        });
        let mut verdict =
            hottest.map_or_else(|| without_loop(binary, &graph), |(.., verdict)| verdict.clone());
        if verdict.passes() && graph.has_unknown_jump() {
            verdict = Verdict::Unsure(vec![Reason { cause: Cause::UnknownJump, at: None }]);
        }
        Self { hot_loop: hottest.map(|(index, ..)| index), graph, loops, verdict }
    }

    /// The calls outside the cold paths, by the index of their instruction.
    pub fn warm_calls(&self) -> impl Iterator<Item = (usize, &Callee)> {
        warm_calls(&self.graph)
    }
}

fn warm_calls(graph: &Graph) -> impl Iterator<Item = (usize, &Callee)> {
    let calls = graph.callees.iter().map(|(&at, callee)| (at, callee));
    calls.filter(|&(at, _)| !graph.blocks[graph.block_of(at)].is_cold)
}

/// A loop of known length may have been unrolled whole, and a copy may have become a call.
fn without_loop(binary: &Binary, graph: &Graph) -> Verdict {
    let warm: Vec<_> =
        (0..graph.blocks.len()).filter(|&block| !graph.blocks[block].is_cold).collect();
    let body = Body::of_straight_code(graph, &warm, binary.arch.stack_pointer());
    let (routines, others): (Vec<_>, Vec<_>) = warm_calls(graph)
        .map(|(at, callee)| (at, callee.name(binary)))
        .partition(|(_, name)| name.is_some_and(is_memory_routine));

    let mut reasons = vec![Reason { cause: Cause::NoLoop, at: None }];
    if let Some(&(at, name)) = others.first() {
        let cause = name.map_or(Cause::IndirectCall, |name| Cause::Call(name.to_owned()));
        reasons.insert(0, Reason { cause, at: Some(graph.instructions[at].address) });
        return Verdict::NoLoop(reasons);
    }
    match (judge::judge(&body, 0, Vec::new()), routines.first()) {
        (verdict @ Verdict::Vectorized(_), _) => verdict,
        (_, Some((_, Some(name))))
            if !body.nodes.iter().any(|node| judge::is_scalar(node) && node.makes_data) =>
        {
            Verdict::Replaced((*name).to_owned())
        }
        _ => Verdict::NoLoop(reasons),
    }
}

/// A C library that is linked in has several of each, such as `__memset_avx2` and `memset_ifunc`.
fn is_memory_routine(name: &str) -> bool {
    let routine = name.trim_start_matches('_').split('_').next().filter(|_| !name.contains("::"));
    matches!(routine, Some("memcpy" | "memmove" | "memset" | "memcmp" | "bcmp" | "bzero"))
}
