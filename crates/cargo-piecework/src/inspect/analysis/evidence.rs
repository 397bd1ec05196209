//! What, in a loop's machine code, stands in the way of vectors.

use super::body::{Body, Node, Usage};
use super::cause::Cause;
use super::components::cycles;
use super::graph::Graph;
use super::judge::is_scalar;
use super::nest::Cycle;
use super::verdict::Reason;
use crate::inspect::binary::Binary;
use crate::inspect::isa::{Effect, Flow, Op, Work};

/// The first instance of each cause in a loop, the weightiest first.
pub fn of_loop(binary: &Binary, graph: &Graph, cycle: &Cycle, body: &Body) -> Vec<Reason> {
    let of_instructions = body
        .nodes
        .iter()
        .filter_map(|node| Some((of_instruction(binary, graph, body, node)?, node.at)));
    let of_exits = cycle
        .exits(graph)
        .filter_map(|(branch, to)| Some((of_exit(binary, graph, body, branch, to)?, branch)));
    let forks = cycle
        .forks(graph)
        .filter(|&branch| body.is_data_at(branch))
        .map(|branch| (Cause::Branch, branch));
    let mut found: Vec<_> =
        of_instructions.chain(of_exits).chain(forks).chain(of_chains(body)).collect();
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found.dedup_by(|a, b| a.0 == b.0);
    found
        .into_iter()
        .map(|(cause, at)| Reason { cause, at: Some(graph.instructions[at].address) })
        .collect()
}

pub fn of_instruction(binary: &Binary, graph: &Graph, body: &Body, node: &Node) -> Option<Cause> {
    let instruction = node.instruction;
    Some(match (instruction.flow, instruction.work, instruction.op) {
        (Flow::Call(_), ..) => match graph.callees[&node.at].name(binary) {
            // AArch64 Linux reaches its atomic instructions through helpers.
            Some(name) if name.starts_with("__aarch64_") => Cause::Atomic,
            Some(name) => Cause::Call(name.to_owned()),
            None => Cause::IndirectCall,
        },
        _ if graph.tables.contains_key(&node.at) => Cause::Match,
        (_, _, Op::Atomic) => Cause::Atomic,
        (_, Work::Integer, Op::Divide) => Cause::Division,
        (_, Work::Scalar(_), Op::ToInteger) => Cause::SaturatingCast,
        // On x86-64 a `u32` is converted by the same instruction, once it has been extended.
        (_, _, Op::FromLong)
            if node.values().all(|input| body.nodes[input].instruction.bytes >= 8)
                && !node.inputs.is_empty() =>
        {
            Cause::WideCast
        }
        _ if body.is_lookup(node) => Cause::Lookup,
        _ if has_unknown_stride(body, node) => Cause::Stride,
        _ => return None,
    })
}

/// Whether `node` reaches memory through a register to which each turn adds an unchanging other.
fn has_unknown_stride(body: &Body, node: &Node) -> bool {
    let steps_itself = |index: usize| {
        let Node { instruction, inputs, .. } = &body.nodes[index];
        matches!(instruction.effect, Effect::Sum { base: Some(_), index: Some(_), .. })
            && !inputs.is_empty()
            && inputs.iter().all(|input| input.node == index)
    };
    let mut addresses = node.inputs.iter().filter(|input| input.usage == Usage::Address);
    node.stream.is_some() && addresses.any(|input| steps_itself(input.node))
}

fn of_exit(binary: &Binary, graph: &Graph, body: &Body, branch: usize, to: usize) -> Option<Cause> {
    if !graph.blocks[to].is_cold {
        return body.is_data_at(branch).then_some(Cause::EarlyExit);
    }
    let name = graph.dead_end_after(to).and_then(|callee| callee.name(binary)).unwrap_or_default();
    let is_bounds_check = name.ends_with("panic_bounds_check") || name.starts_with("core::slice::");
    Some(match is_bounds_check {
        true => Cause::BoundsCheck,
        false if name.contains("panic_const_div") || name.contains("panic_const_rem") => {
            Cause::Division
        }
        false => Cause::MayPanic,
    })
}

/// Values that each turn needs from the one before.
fn of_chains(body: &Body) -> Vec<(Cause, usize)> {
    let edges: Vec<Vec<_>> = body
        .nodes
        .iter()
        .map(|node| node.inputs.iter().map(|input| input.node).collect())
        .collect();
    let users = body.users();
    cycles(&edges).iter().filter_map(|chain| of_chain(body, &users, chain)).collect()
}

fn of_chain(body: &Body, users: &[Vec<usize>], chain: &[usize]) -> Option<(Cause, usize)> {
    let is_member = |node: &usize| chain.binary_search(node).is_ok();
    let members = || chain.iter().map(|&node| &body.nodes[node]);
    let follows_pointer = |node: &&Node| {
        node.stream.is_some()
            && node
                .inputs
                .iter()
                .any(|input| input.usage == Usage::Address && is_member(&input.node))
    };
    if let Some(load) = members().find(follows_pointer) {
        return Some((Cause::CarriedValue, load.at));
    }

    // Counters have no scalar step, and neither has a chain of whole vectors.
    let is_step = |node: &&Node| {
        is_scalar(node) || (node.lanes() > 0 && node.used_bytes < super::body::VECTOR_BYTES)
    };
    let steps: Vec<_> =
        members().filter(is_step).filter(|step| step.instruction.op != Op::Atomic).collect();
    let first = steps.first()?;
    let is_uniform = steps.iter().all(|step| step.instruction.op == first.instruction.op);
    let is_used_meanwhile =
        chain.iter().flat_map(|&node| &users[node]).filter(|user| !is_member(user)).any(|&user| {
            body.nodes[user].instruction.work != Work::Move || body.nodes[user].stream.is_some()
        });
    let is_float = matches!(first.instruction.work, Work::Scalar(element) | Work::Packed(element) if element.is_float());
    let is_foldable = matches!(
        first.instruction.op,
        Op::Add | Op::Multiply | Op::MinMax | Op::Logic | Op::Select
    );
    match is_uniform && is_foldable && !is_used_meanwhile {
        // Integers may be folded in any order, so that is no obstacle.
        true => is_float.then_some((Cause::FloatReduction, first.at)),
        false => Some((Cause::CarriedValue, first.at)),
    }
}
