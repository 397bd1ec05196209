//! Whether the scalar work that a loop does around its vector loops outweighs them.
//!
//! A loop over rows and a loop over elements that each need a short vector loop have the same
//! shape. Only the inner loop's length tells them apart, and often the code does not show it.

use std::collections::HashSet;

use super::body::{Body, Node, VECTOR_BYTES};
use super::cause::Cause;
use super::graph::Graph;
use super::nest::Cycle;
use super::verdict::{Reason, Verdict};
use super::{Role, evidence, is_memory_routine, judge};
use crate::inspect::binary::{Binary, Lines, Location};

/// An inner loop of unknown length is trusted to take this many turns, when it is set against
/// arithmetic. Adding up a row's lanes or setting up a row costs less than that.
const PRESUMED_TURNS: u64 = 16;
/// The packed instructions that it takes to outweigh a call, which has some dozens of scalar ones.
const CALL_WEIGHT: u64 = 50 * judge::PACKED_PER_SCALAR as u64;
/// Called only now and then, to grow a list or an arena.
const UPKEEP: &[&str] = &["alloc::raw_vec", "piecework::temp", "piecework_temp"];

/// A function's loops, once the innermost have their roles.
pub struct Nest<'a> {
    pub binary: &'a Binary,
    pub lines: &'a Lines,
    pub graph: &'a Graph,
    pub cycles: &'a [Cycle],
    pub roles: &'a [Role],
    /// For each innermost loop, the inline stacks of its work.
    pub inner_sources: Vec<Option<&'a HashSet<Vec<Location>>>>,
}

/// How many packed instructions run.
#[derive(Clone, Copy, Default)]
struct Packed {
    least: u64,
    presumed: u64,
    most: u64,
}

impl Packed {
    fn exactly(count: u64) -> Self {
        Self { least: count, presumed: count, most: count }
    }

    /// Adds all the turns of `cycle`, which each run `turn`.
    fn add_loop(&mut self, graph: &Graph, cycle: &Cycle, turn: Self) {
        let (fixed, most) = (cycle.fixed_turns(graph), cycle.max_turns(graph).unwrap_or(u64::MAX));
        let add = |sum: &mut u64, each: u64, turns| {
            *sum = sum.saturating_add(each.saturating_mul(turns));
        };
        add(&mut self.least, turn.least, fixed.unwrap_or(0));
        add(&mut self.presumed, turn.presumed, fixed.unwrap_or(most.min(PRESUMED_TURNS)));
        add(&mut self.most, turn.most, most);
    }
}

impl Nest<'_> {
    /// The outer loops that do not pass although their inner loops do.
    pub fn faults(&self) -> Vec<(usize, Verdict)> {
        let mut per_turn = vec![Packed::default(); self.cycles.len()];
        let mut faults = Vec::new();
        // From the inside out, as each loop comes after its parent.
        for (index, cycle) in self.cycles.iter().enumerate().rev() {
            let mains: Vec<_> = (self.innermost_in(cycle))
                .filter(|&inner| matches!(self.roles[inner], Role::Main(_)))
                .collect();
            if mains.is_empty() || !mains.iter().all(|&main| self.roles[main].passes()) {
                continue;
            }
            let body = Body::of_loop(self.graph, &cycle.blocks);
            let own: Vec<_> = body.nodes.iter().filter(|node| self.is_own(index, node)).collect();
            let mut packed = Packed::exactly(vector_work(&own));
            for inner in self.children(index) {
                packed.add_loop(self.graph, &self.cycles[inner], per_turn[inner]);
            }
            per_turn[index] = packed;
            if !cycle.is_innermost {
                let verdict = self.weigh(&body, &own, packed, &mains);
                faults.extend(verdict.map(|verdict| (index, verdict)));
            }
        }
        faults
    }

    fn weigh(
        &self,
        body: &Body,
        own: &[&Node],
        packed: Packed,
        mains: &[usize],
    ) -> Option<Verdict> {
        let reason = |cause, node: &Node| Reason { cause, at: Some(node.instruction.address) };
        let calls: Vec<_> =
            (own.iter()).filter_map(|node| Some(reason(self.call_at(body, node)?, node))).collect();
        let scalar: Vec<_> =
            own.iter().filter(|node| judge::is_scalar(node) && !self.is_remainder(node)).collect();
        let weight = scalar.len() as u64 + calls.len() as u64 * CALL_WEIGHT;
        // Nothing bounds what a call costs, so the inner loop gets no benefit of the doubt.
        if weight <= if calls.is_empty() { packed.presumed } else { packed.least } {
            return None;
        }

        let work = calls
            .first()
            .cloned()
            .unwrap_or_else(|| reason(Cause::OuterWork, scalar[scalar.len() / 2]));
        let inner = self.cycles[mains[0]].exits(self.graph).last();
        let at = inner.map(|(branch, _)| self.graph.instructions[branch].address);
        if weight <= packed.most {
            return Some(Verdict::Unsure(vec![
                work,
                Reason { cause: Cause::UnknownInnerLength, at },
            ]));
        }
        let reasons = vec![work, Reason { cause: Cause::ShortInnerLoop, at }];
        Some(match self.roles[mains[0]].verdict()?.width() {
            Some(width) if calls.is_empty() => Verdict::Partly(width, reasons),
            _ => Verdict::Scalar(reasons),
        })
    }

    fn call_at(&self, body: &Body, node: &Node) -> Option<Cause> {
        evidence::of_instruction(self.binary, self.graph, body, node).filter(|cause| match cause {
            Cause::Call(name) => {
                !is_memory_routine(name) && !UPKEEP.iter().any(|part| name.contains(part))
            }
            other => other.is_call(),
        })
    }

    /// Whether `node` is in no loop inside the one at `index`, but for one of a few turns.
    fn is_own(&self, index: usize, node: &Node) -> bool {
        let block = self.graph.block_of(node.at);
        let mut inner = self.children(index).filter(|&inner| self.roles[inner] != Role::Leftover);
        !inner.any(|inner| self.cycles[inner].contains(block))
    }

    /// A short remainder is unrolled into the loop around it.
    fn is_remainder(&self, node: &Node) -> bool {
        let stack = self.lines.stack(node.instruction.address);
        let sources = self.inner_sources.iter().zip(self.roles);
        let mut of_vector_loops =
            sources.filter_map(|(stacks, role)| stacks.filter(|_| role.passes()));
        of_vector_loops.any(|stacks| stacks.contains(&stack))
    }

    fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        (index..self.cycles.len()).filter(move |&inner| self.cycles[inner].parent == Some(index))
    }

    /// With `cycle` itself, if it is innermost.
    fn innermost_in(&self, cycle: &Cycle) -> impl Iterator<Item = usize> {
        let is_in = |inner: &Cycle| inner.is_innermost && cycle.contains(inner.blocks[0]);
        (0..self.cycles.len()).filter(move |&inner| is_in(&self.cycles[inner]))
    }
}

/// Loads and stores count only where there is no arithmetic, as they do not on the scalar side.
fn vector_work(nodes: &[&Node]) -> u64 {
    let is_wide = |node: &Node| node.stream.is_some_and(|memory| memory.bytes >= VECTOR_BYTES);
    let count = |test: fn(&Node) -> bool| nodes.iter().filter(|node| test(node)).count() as u64;
    Some(count(judge::is_packed)).filter(|&packed| packed > 0).unwrap_or_else(|| count(is_wide))
}
