//! Which of a function's loops do its work.
//!
//! The compiler turns one source loop into a main loop and remainders, and a scalar remainder is no
//! fault. But it also copies a loop for each side of a condition, and then a scalar copy is one.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::iter;

use super::body::{Body, Node};
use super::cause::Cause;
use super::graph::Graph;
use super::nest::Cycle;
use super::verdict::{Reason, Verdict, Width};
use super::{Loop, Role, evidence, judge, laned, outer};
use crate::inspect::binary::{Binary, Lines, Location};
use crate::inspect::isa::{Flow, Instruction, Op, Work};

/// Hand-written vector code ends with a loop over what is left of a chunk, which has at most this
/// many elements.
const MAX_LEFTOVER_TURNS: u64 = 64;

/// The type from which a job's entry takes its rows.
const ROWS: &str = "RowBatch";

/// Where std has loops of its own. Its iterators are not here, as those are how a user writes one.
const STDS_OWN_FILES: &[&str] = &[
    "collections/btree/search",
    "core/src/fmt/",
    "core/src/hash/",
    "core/src/num/",
    "core/src/str/pattern",
    "core/src/unicode/",
];
/// The type that probes a hash table, which shares its file with the table's iterators.
const HASH_PROBE: &str = "13RawTableInner";

/// Where a hash table compares its slots in vectors, which is all work for one element.
const HASH_GROUPS: &[&str] = &["src/control/group/"];

/// An innermost loop, with what tells it from others.
struct Candidate {
    index: usize,
    verdict: Verdict,
    size: usize,
    /// The inline stacks of its exits and its work. Copies of one source loop share some.
    stacks: HashSet<Vec<Location>>,
    /// The kinds of scalar work in it.
    operations: BTreeSet<Op>,
}

pub fn assign(
    binary: &Binary,
    lines: &Lines,
    graph: &Graph,
    cycles: &[Cycle],
    has_lanes: bool,
) -> Vec<Loop> {
    let innermost = (0..cycles.len()).filter(|&index| cycles[index].is_innermost);
    let mut candidates: Vec<_> =
        innermost.map(|index| Candidate::new(binary, lines, graph, cycles, index)).collect();
    candidates.sort_by_key(|c| {
        Reverse((c.verdict.passes(), c.verdict.width().map(Width::bytes), c.size))
    });

    let mut roles = vec![Role::Outer(None); cycles.len()];
    for (position, candidate) in candidates.iter().enumerate() {
        let earlier = &candidates[..position];
        let is_joined = |other: &Candidate| {
            let (a, b) = (&cycles[other.index], &cycles[candidate.index]);
            a.leads_to(b, graph, cycles) || b.leads_to(a, graph, cycles)
        };
        let mut mains = earlier.iter().filter(|main| {
            matches!(roles[main.index], Role::Main(_)) && candidate.could_finish(main)
        });
        roles[candidate.index] = match mains
            .clone()
            .find(|main| main.shares_source(candidate) && is_joined(main))
        {
            Some(main) => Role::Remainder(main.index),
            None if candidate.stacks.is_empty()
                && !candidate.verdict.passes()
                && mains.any(|main| main.verdict.passes() && is_joined(main)) =>
            {
                Role::Main(Verdict::Unsure(vec![Reason { cause: Cause::NoLineTables, at: None }]))
            }
            None => Role::Main(candidate.verdict.clone()),
        };
    }
    excuse_copies_of_remainders(&candidates, &mut roles);
    if has_lanes {
        laned::excuse_bookkeeping(lines, graph, cycles, &mut roles);
    } else {
        excuse_leftovers(lines, graph, cycles, &mut roles);
    }

    let mut inner_sources = vec![None; cycles.len()];
    candidates.iter().for_each(|inner| inner_sources[inner.index] = Some(&inner.stacks));
    let nest = outer::Nest { binary, lines, graph, cycles, roles: &roles, inner_sources };
    for (index, verdict) in nest.faults() {
        // A row is long, so what is done once for each does not count. Nor does what lanes share.
        if !has_lanes && !is_over_rows(lines, graph, &cycles[index]) {
            roles[index] = Role::Outer(Some(verdict));
        }
    }

    let describe = |(cycle, role): (&Cycle, Role)| Loop {
        instructions: cycle
            .blocks
            .iter()
            .map(|&block| graph.blocks[block].instructions.clone())
            .collect(),
        depth: cycle.depth,
        location: location(lines, graph, cycle),
        role,
        is_over_rows: is_over_rows(lines, graph, cycle),
    };
    in_address_order(cycles.iter().zip(roles).map(describe).collect())
}

impl Candidate {
    fn new(binary: &Binary, lines: &Lines, graph: &Graph, cycles: &[Cycle], index: usize) -> Self {
        let cycle = &cycles[index];
        let body = Body::of_loop(graph, &cycle.blocks);
        let forks = cycle.forks(graph).count();
        let mut verdict =
            judge::judge(&body, forks, evidence::of_loop(binary, graph, cycle, &body));
        let scans_table =
            |node: &Node| lines.is_from_library(node.instruction.address, HASH_GROUPS);
        if verdict.passes() && body.nodes.iter().any(scans_table) {
            verdict = Verdict::Scalar(vec![Reason { cause: Cause::Table, at: None }]);
        }

        let telling = body.nodes.iter().filter(|node| {
            let is_arithmetic = matches!(node.instruction.work, Work::Packed(_) | Work::Scalar(_));
            is_arithmetic
                || node.stream.is_some()
                || matches!(node.instruction.flow, Flow::Branch(_))
        });
        let stacks = telling.map(|node| lines.stack(node.instruction.address));
        let stacks =
            stacks.filter(|stack| stack.first().is_some_and(|own| own.line != 0)).collect();
        let operations = body
            .nodes
            .iter()
            .filter(|node| judge::is_scalar(node))
            .map(|node| node.instruction.op)
            .collect();
        Self { index, verdict, size: body.nodes.len(), stacks, operations }
    }

    fn shares_source(&self, other: &Self) -> bool {
        !self.stacks.is_disjoint(&other.stacks)
    }

    /// What the compiler could vectorise has none of these causes in its remainder either.
    fn could_finish(&self, main: &Self) -> bool {
        let is_fatal = |reason: &Reason| match reason.cause {
            // The order matters to a sum or a product, but not to `f32::max`.
            Cause::FloatReduction => {
                !self.operations.iter().all(|op| matches!(op, Op::MinMax | Op::Compare))
            }
            Cause::Atomic => true,
            ref cause => cause.is_call(),
        };
        !(main.verdict.passes() && self.verdict.reasons().iter().any(is_fatal))
    }
}

/// An outer loop is often copied for short inputs, with only the remainder inside the copy.
fn excuse_copies_of_remainders(candidates: &[Candidate], roles: &mut [Role]) {
    for copy in candidates.iter().filter(|copy| !copy.verdict.passes()) {
        let is_twin = |twin: &&Candidate| {
            twin.operations == copy.operations
                && twin.verdict.reasons().len() == copy.verdict.reasons().len()
                && twin.shares_source(copy)
        };
        let vector_main = |twin: &Candidate| match roles[twin.index] {
            Role::Remainder(main) if roles[main].passes() && !twin.verdict.passes() => Some(main),
            _ => None,
        };
        let inherited = match roles[copy.index] {
            Role::Remainder(main) => Some(main)
                .filter(|&main| matches!(roles[main], Role::Remainder(_)))
                .map(|main| roles[main].clone()),
            _ => candidates.iter().filter(is_twin).find_map(vector_main).map(Role::Remainder),
        };
        if let Some(role) = inherited {
            roles[copy.index] = role;
        }
    }
}

/// A loop of a few turns beside a long vector loop is not where the time goes, and one that is std's
/// own is not the user's to mend.
fn excuse_leftovers(lines: &Lines, graph: &Graph, cycles: &[Cycle], roles: &mut [Role]) {
    let is_short = |index: usize| {
        cycles[index].max_turns(graph).is_some_and(|turns| turns <= MAX_LEFTOVER_TURNS)
    };
    let is_stds = |index: usize| is_stds_own(lines, graph, &cycles[index]);
    for index in 0..cycles.len() {
        if !matches!(&roles[index], Role::Main(verdict) if !verdict.passes())
            || !roles.iter().any(Role::passes)
        {
            continue;
        }
        let is_long_vector_loop = |other: usize| {
            roles[other].passes() && (!is_short(other) || cycles[other].depth > cycles[index].depth)
        };
        let has_vector_loop_beside = |own: usize| {
            let is_beside = |&other: &usize| {
                cycles[own].parent.is_none_or(|it| cycles[it].contains(cycles[other].blocks[0]))
            };
            (0..cycles.len()).filter(is_beside).any(is_long_vector_loop)
        };
        let mut remainders =
            (0..cycles.len()).filter(|&other| roles[other] == Role::Remainder(index));
        let around = iter::successors(Some(index), |&inner| cycles[inner].parent);
        if (has_vector_loop_beside(index) && is_short(index) && remainders.all(is_short))
            || around.take_while(|&it| is_stds(it)).last().is_some_and(has_vector_loop_beside)
        {
            roles[index] = Role::Leftover;
        }
    }
}

/// Whether the loop is wholly inside a look-up, or the like, that was inlined from std.
fn is_stds_own(lines: &Lines, graph: &Graph, cycle: &Cycle) -> bool {
    let all = cycle.blocks.iter().flat_map(|&block| graph.blocks[block].instructions.clone());
    let addresses = all.map(|at| graph.instructions[at].address);
    let mut placed = addresses.filter(|&at| lines.user_location(at).is_some()).peekable();
    placed.peek().is_some()
        && placed
            .all(|at| lines.is_from_library(at, STDS_OWN_FILES) || lines.is_within(at, HASH_PROBE))
}

fn is_over_rows(lines: &Lines, graph: &Graph, cycle: &Cycle) -> bool {
    let is_from_rows = |at: &Instruction| lines.is_within(at.address, ROWS);
    cycle.depth == 1 && graph.instructions.iter().any(is_from_rows)
}

/// The user's line of the branch that ends the loop, or failing that of anything in it.
fn location(lines: &Lines, graph: &Graph, cycle: &Cycle) -> Option<Location> {
    let mut exits: Vec<_> = cycle
        .exits(graph)
        .filter(|&(_, to)| !graph.blocks[to].is_cold)
        .map(|(branch, _)| branch)
        .collect();
    exits.reverse();
    let all = cycle.blocks.iter().flat_map(|&block| graph.blocks[block].instructions.clone());
    exits.into_iter().chain(all).find_map(|at| lines.user_location(graph.instructions[at].address))
}

fn in_address_order(loops: Vec<Loop>) -> Vec<Loop> {
    let mut numbered: Vec<_> = loops.into_iter().enumerate().collect();
    numbered.sort_by_key(|(_, found)| (found.first_instruction(), found.depth));
    let mut new_index = vec![0; numbered.len()];
    numbered.iter().enumerate().for_each(|(new, &(old, _))| new_index[old] = new);
    let renumber = |(_, mut found): (usize, Loop)| {
        if let Role::Remainder(main) = &mut found.role {
            *main = new_index[*main];
        }
        found
    };
    numbered.into_iter().map(renumber).collect()
}
