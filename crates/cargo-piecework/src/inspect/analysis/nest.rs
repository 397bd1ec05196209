//! A function's loops, as nested strongly connected components.
//!
//! Natural loops would miss some: the compiler enters remainder loops in the middle.

use super::components::{cycles, reachable};
use super::graph::Graph;
use super::values;
use crate::inspect::isa::{Effect, Flow, Op, Register};

/// Tangles deeper than this are state machines, not loops that anyone wrote.
const MAX_DEPTH: usize = 16;

#[derive(Debug)]
pub struct Cycle {
    /// In ascending order, with those of inner loops.
    pub blocks: Vec<usize>,
    /// The blocks at which control comes in.
    pub entries: Vec<usize>,
    pub parent: Option<usize>,
    pub depth: usize,
    pub is_innermost: bool,
}

/// Every loop outside the cold paths. Each comes after its parent.
pub fn find(graph: &Graph) -> Vec<Cycle> {
    let warm: Vec<_> =
        (0..graph.blocks.len()).filter(|&block| !graph.blocks[block].is_cold).collect();
    let mut found = within(graph, &warm, &[], None, 1);
    let mut next = 0;
    while let Some(outer) = found.get_mut(next) {
        if outer.depth < MAX_DEPTH {
            let inner = within(graph, &outer.blocks, &outer.entries, Some(next), outer.depth + 1);
            outer.is_innermost = inner.is_empty();
            found.extend(inner);
        }
        next += 1;
    }
    found
}

/// The cycles that remain among `blocks` when the edges into `cut` are taken away.
fn within(
    graph: &Graph,
    blocks: &[usize],
    cut: &[usize],
    parent: Option<usize>,
    depth: usize,
) -> Vec<Cycle> {
    let local_edges = |&block: &usize| {
        let successors = graph.blocks[block].successors.iter().filter(|next| !cut.contains(next));
        successors.filter_map(|next| blocks.binary_search(next).ok()).collect()
    };
    let edges: Vec<_> = blocks.iter().map(local_edges).collect();
    let cycle = |members: Vec<usize>| {
        let blocks: Vec<_> = members.into_iter().map(|member| blocks[member]).collect();
        let is_outside =
            |block: &usize| blocks.binary_search(block).is_err() && !graph.blocks[*block].is_cold;
        let is_entry =
            |&block: &usize| block == 0 || graph.blocks[block].predecessors.iter().any(is_outside);
        let mut entries: Vec<_> = blocks.iter().copied().filter(is_entry).collect();
        if entries.is_empty() {
            entries.push(blocks[0]);
        }
        Cycle { blocks, entries, parent, depth, is_innermost: true }
    };
    cycles(&edges).into_iter().map(cycle).collect()
}

impl Cycle {
    pub fn contains(&self, block: usize) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    /// Each branch that may leave the loop, with the block it leaves to.
    pub fn exits<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = (usize, usize)> + 'a {
        self.blocks.iter().flat_map(move |&block| {
            let block = &graph.blocks[block];
            let outside = block.successors.iter().filter(|&&next| !self.contains(next));
            outside.map(|&next| (block.instructions.end - 1, next))
        })
    }

    /// Each branch that stays in the loop either way.
    pub fn forks<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = usize> + 'a {
        let blocks = self.blocks.iter().map(|&block| &graph.blocks[block]);
        let forks = blocks.filter(|block| {
            block.successors.iter().filter(|&&next| self.contains(next)).count() > 1
        });
        forks.map(|block| block.instructions.end - 1)
    }

    /// Whether `other` can run after this loop, within one turn of the loop around them.
    pub fn leads_to(&self, other: &Self, graph: &Graph, all: &[Self]) -> bool {
        let next_turn = self.parent.map_or(&[][..], |parent| &all[parent].entries);
        let onward = |block: usize| {
            graph.blocks[block].successors.iter().copied().filter(|next| !next_turn.contains(next))
        };
        self.parent == other.parent
            && reachable(graph.blocks.len(), [self.blocks[0]], onward)[other.blocks[0]]
    }

    /// The most turns that the loop can take, where its counter and bound are constants or masked.
    pub fn max_turns(&self, graph: &Graph) -> Option<u64> {
        let turns =
            |(branch, _)| self.turns_until(graph, branch, values::magnitude, u64::checked_add);
        self.exits(graph).filter_map(turns).min()
    }

    /// The turns that the loop always takes, where its counter and bound are constants.
    pub fn fixed_turns(&self, graph: &Graph) -> Option<u64> {
        let mut exits = self.exits(graph).filter(|&(_, to)| !graph.blocks[to].is_cold);
        let (Some((branch, _)), None) = (exits.next(), exits.next()) else { return None };
        self.turns_until(graph, branch, values::fixed_magnitude, |a, b| Some(a.abs_diff(b)))
    }

    /// `distance` tells how far apart two values are from their magnitudes.
    fn turns_until(
        &self,
        graph: &Graph,
        branch: usize,
        magnitude: impl Fn(&Graph, Register, usize, &dyn Fn(usize) -> bool) -> Option<u64>,
        distance: impl Fn(u64, u64) -> Option<u64>,
    ) -> Option<u64> {
        let is_inside = |at: usize| self.contains(graph.block_of(at));
        let test = match graph.instructions[branch].flow {
            Flow::Branch(_) if !graph.instructions[branch].reads.contains(Register::FLAGS) => {
                branch
            }
            Flow::Branch(_) => *values::definitions(graph, Register::FLAGS, branch)?.first()?,
            _ => return None,
        };
        let instruction = &graph.instructions[test];
        if instruction.memory.is_some() || !is_inside(test) {
            return None;
        }

        let limit = instruction.immediate.filter(|_| instruction.op == Op::Compare);
        let (mut to_go, mut step) = (limit.map_or(0, i64::unsigned_abs), 0);
        for register in instruction.reads.iter() {
            step = step.max(self.step_of(graph, register)?);
            let first = graph.blocks[self.entries[0]].instructions.start;
            to_go = distance(to_go, magnitude(graph, register, first, &is_inside)?)?;
        }
        to_go.checked_div(step)
    }

    /// By how much `register` moves per turn: 0 if it stays, None unless the step is one constant.
    fn step_of(&self, graph: &Graph, register: Register) -> Option<u64> {
        let all = self
            .blocks
            .iter()
            .flat_map(|&block| &graph.instructions[graph.blocks[block].instructions.clone()]);
        let mut changes =
            all.filter(|instruction| instruction.changed().any(|changed| changed == register));
        match (changes.next().map(|change| change.effect), changes.next()) {
            (None, _) => Some(0),
            (Some(Effect::Sum { base, index: None, offset, .. }), None)
                if base == Some(register) =>
            {
                Some(offset.unsigned_abs())
            }
            _ => None,
        }
    }
}
