//! Which loops of a laned entry hold the user's work.
//!
//! Around the pieces of the body, the macro writes loops that move variables, pack lanes, and push
//! to gathers in order. Some of those are meant to be scalar. Their code has the line of `#[job]`.

use super::Role;
use super::graph::Graph;
use super::nest::Cycle;
use crate::inspect::binary::{Lines, Origin};
use crate::inspect::isa::{Flow, Instruction, Op, Work};

/// The iterator of the loop in which calls take their turns at a gather.
pub const IN_ORDER: &str = "InOrder";
/// Parts of mangled paths: the library's modules that stand in for `[]`, `/` and `as`.
const STAND_INS: [&str; 2] = ["5lanes6tables", "5lanes10arithmetic"];
/// The function among those that reads a shared value once for all lanes.
const PRELOAD: &str = "6tables7preload";

/// Takes the loops that only keep the books out of the verdict.
pub fn excuse_bookkeeping(lines: &Lines, graph: &Graph, cycles: &[Cycle], roles: &mut [Role]) {
    let holds_work = |cycle: &Cycle| {
        let blocks = cycle.blocks.iter().map(|&block| graph.blocks[block].instructions.clone());
        let mut all = blocks.flat_map(|range| &graph.instructions[range]);
        all.clone().any(|instruction| is_users_work(lines, instruction))
            && !all.any(|instruction| lines.is_within(instruction.address, IN_ORDER))
    };
    let mains = (0..cycles.len()).filter(|&index| matches!(roles[index], Role::Main(_)));
    let (working, mut others): (Vec<_>, Vec<_>) = mains.partition(|&at| holds_work(&cycles[at]));
    // A body that only copies has nothing to show but the loops that move its data.
    if working.is_empty() {
        let has_vector_loop = others.iter().any(|&index| roles[index].passes());
        others.retain(|&index| has_vector_loop && !roles[index].passes());
    }
    others.into_iter().for_each(|index| roles[index] = Role::Bookkeeping);
}

fn is_users_work(lines: &Lines, instruction: &Instruction) -> bool {
    let Instruction { work, op, flow, address, .. } = *instruction;
    let computes = match work {
        Work::Packed(_) | Work::Scalar(_) => true,
        // A loop that is the same for all lanes counts and compares on the user's line.
        Work::Integer => !matches!(op, Op::Add | Op::Compare),
        _ => matches!(flow, Flow::Call(_)),
    };
    let is_on_users_line = || {
        let stack = lines.stack(address);
        let mut own = stack.iter().filter(|at| at.origin == Origin::User && at.line != 0);
        stack.last().is_some_and(|job| own.any(|at| (&at.file, at.line) != (&job.file, job.line)))
    };
    let stands_in = || {
        STAND_INS.iter().any(|path| lines.is_within(address, path))
            && !lines.is_within(address, PRELOAD)
    };
    (computes && is_on_users_line()) || stands_in()
}
