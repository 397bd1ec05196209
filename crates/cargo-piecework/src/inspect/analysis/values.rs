//! What a register holds at an instruction, found by walking back to where it was set.

use std::collections::HashSet;

use super::callee::Callee;
use super::graph::Graph;
use crate::inspect::binary::Binary;
use crate::inspect::isa::{Effect, Flow, Instruction, Memory, Op, Register, Target};

/// How many instructions back a value is traced. Compilers build these values in a few steps.
const DEPTH: u8 = 8;
/// A register set in more places than this is not worth tracing.
const MAX_DEFINITIONS: usize = 4;
const MAX_TABLE_ENTRIES: u64 = 4096;

/// The instructions that may have been the last to change `register` before the one at `at`.
/// None if it may still hold what the caller put there.
pub fn definitions(graph: &Graph, register: Register, at: usize) -> Option<Vec<usize>> {
    let last_change = |range: std::ops::Range<usize>| {
        range.rev().find(|&at| graph.instructions[at].changed().any(|changed| changed == register))
    };
    let own = graph.block_of(at);
    if let Some(found) = last_change(graph.blocks.get(own)?.instructions.start..at) {
        return Some(vec![found]);
    }
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![own]);
    while let Some(block) = pending.pop() {
        if block == 0 || found.len() > MAX_DEFINITIONS {
            return None;
        }
        for &earlier in
            graph.blocks[block].predecessors.iter().filter(|&&earlier| seen.insert(earlier))
        {
            match &graph.blocks[earlier] {
                block if block.changes.contains(register) => {
                    found.extend(last_change(block.instructions.clone()))
                }
                _ => pending.push(earlier),
            }
        }
    }
    Some(found)
}

/// What `evaluate` says of every definition of `register`, if they all agree.
fn agreed<T: PartialEq>(
    graph: &Graph,
    register: Register,
    at: usize,
    evaluate: impl Fn(usize) -> Option<T>,
) -> Option<T> {
    let mut values = definitions(graph, register, at)?.into_iter().map(evaluate);
    let first = values.next()??;
    values.all(|value| value.as_ref() == Some(&first)).then_some(first)
}

fn constant(graph: &Graph, register: Option<Register>, at: usize, depth: u8) -> Option<i64> {
    let Some(register) = register else { return Some(0) };
    let depth = depth.checked_sub(1)?;
    agreed(graph, register, at, |set| constant_set_by(graph, set, depth))
}

fn constant_set_by(graph: &Graph, set: usize, depth: u8) -> Option<i64> {
    match graph.instructions[set].effect {
        Effect::Constant(value) => Some(value),
        Effect::Sum { base, index: None, offset, .. } => {
            Some(constant(graph, base, set, depth)?.wrapping_add(offset))
        }
        _ => None,
    }
}

/// The address of the instruction's memory operand, less its index.
fn base_address(graph: &Graph, memory: Memory, at: usize) -> Option<u64> {
    Some(constant(graph, memory.base, at, DEPTH / 2)?.wrapping_add(memory.offset) as u64)
}

/// What the call or jump at `at` leads to.
pub fn callee(binary: &Binary, graph: &Graph, at: usize, target: Target) -> Callee {
    trace_callee(binary, graph, at, target, DEPTH / 2).unwrap_or(Callee::Pointer)
}

fn trace_callee(
    binary: &Binary,
    graph: &Graph,
    at: usize,
    target: Target,
    depth: u8,
) -> Option<Callee> {
    let depth = depth.checked_sub(1)?;
    match target {
        Target::Address(address) => Some(Callee::at(binary, address)),
        Target::Memory => {
            let memory = graph.instructions[at].memory.filter(|memory| memory.index.is_none())?;
            Some(Callee::in_slot(binary, base_address(graph, memory, at)?))
        }
        Target::Register(register) => agreed(graph, register, at, |set| {
            let source = match graph.instructions[set].effect {
                Effect::Load => Target::Memory,
                Effect::Sum { base: Some(base), index: None, offset: 0, .. } => {
                    Target::Register(base)
                }
                _ => Target::Address(constant(graph, Some(register), at, depth)? as u64),
            };
            trace_callee(binary, graph, set, source, depth)
        }),
    }
}

/// The targets of the jump at `at`, if it goes through a table.
///
/// Either the table holds addresses, or the target is a constant plus a scaled entry.
pub fn jump_table(binary: &Binary, graph: &Graph, at: usize, target: Target) -> Option<Vec<usize>> {
    let only_definition = |register, at| agreed(graph, register, at, Some);
    let (load, origin, scale) = match target {
        Target::Address(_) => return None,
        Target::Memory => (at, 0, 1),
        Target::Register(register) => {
            let set = only_definition(register, at)?;
            match graph.instructions[set].effect {
                Effect::Load => (set, 0, 1),
                Effect::Sum { base: Some(base), index: Some(index), scale, .. } => {
                    let reading = |origin, entry| {
                        Some((
                            only_definition(entry, set)?,
                            constant(graph, Some(origin), set, DEPTH)?,
                            scale,
                        ))
                    };
                    reading(base, index).or_else(|| reading(index, base))?
                }
                _ => return None,
            }
        }
    };
    let memory = graph.instructions[load].memory.filter(|memory| memory.index.is_some())?;
    let table = base_address(graph, memory, load)?;
    let size = u64::from(memory.bytes);

    let count = entry_count(graph, load);
    let mut targets: Vec<_> = (0..count.unwrap_or(MAX_TABLE_ENTRIES))
        .map_while(|entry| {
            let entry = binary.integer_at(table.wrapping_add(entry * size), size as usize)?;
            let entry = if size == 4 { i64::from(entry as i32) } else { entry as i64 };
            let target = graph.index_of(origin.wrapping_add(entry.wrapping_mul(scale)) as u64)?;
            // Without a count, the table ends at the first entry that does not look like a case.
            (count.is_some() || size >= 4 || starts_block(graph, target)).then_some(target)
        })
        .collect();
    targets.sort_unstable();
    targets.dedup();
    Some(targets).filter(|targets| !targets.is_empty())
}

fn starts_block(graph: &Graph, at: usize) -> bool {
    graph.blocks.get(graph.block_of(at)).is_some_and(|block| block.instructions.start == at)
}

/// The table's length, where the code checks the index against it just before.
fn entry_count(graph: &Graph, load: usize) -> Option<u64> {
    let block = graph.blocks.get(graph.block_of(load))?;
    let &[guard] = &block.predecessors[..] else { return None };
    let branch = graph.blocks[guard].instructions.end - 1;
    let is_guard = matches!(graph.instructions[branch].flow, Flow::Branch(_));
    let comparison =
        &graph.instructions[agreed(graph, Register::FLAGS, branch, Some).filter(|_| is_guard)?];
    let index = graph.instructions[load].memory?.index?;
    let is_of_index = comparison.op == Op::Compare && comparison.reads.contains(index);
    let highest = u64::try_from(comparison.immediate.filter(|_| is_of_index)?).ok()?;
    Some(highest.min(MAX_TABLE_ENTRIES) + 1)
}

/// A bound on the magnitude that `register` has at `at`, leaving out the changes that `skip` names.
pub fn magnitude(
    graph: &Graph,
    register: Register,
    at: usize,
    skip: &dyn Fn(usize) -> bool,
) -> Option<u64> {
    bound(graph, register, at, skip, DEPTH)
}

/// The same, but only if `register` is always one constant.
pub fn fixed_magnitude(
    graph: &Graph,
    register: Register,
    at: usize,
    skip: &dyn Fn(usize) -> bool,
) -> Option<u64> {
    let sets = definitions(graph, register, at)?.into_iter().filter(|&set| !skip(set));
    let mut values = sets.map(|set| constant_set_by(graph, set, DEPTH));
    let first = values.next()??;
    values.all(|value| value == Some(first)).then_some(first.unsigned_abs())
}

fn bound(
    graph: &Graph,
    register: Register,
    at: usize,
    skip: &dyn Fn(usize) -> bool,
    depth: u8,
) -> Option<u64> {
    let depth = depth.checked_sub(1)?;
    let mut largest = None;
    for set in definitions(graph, register, at)?.into_iter().filter(|&set| !skip(set)) {
        let of = |register: Option<Register>| {
            register.map_or(Some(0), |register| bound(graph, register, set, &|_| false, depth))
        };
        let Instruction { effect, .. } = graph.instructions[set];
        largest = largest.max(Some(match effect {
            Effect::Constant(value) => value.unsigned_abs(),
            Effect::Masked(source, mask) => {
                source.and_then(|_| of(source)).map_or(mask, |own| own.min(mask))
            }
            Effect::ShiftRight(source, count) => of(Some(source))? >> count,
            Effect::Sum { base, index, scale, offset } => {
                let scaled = of(index)?.checked_mul(scale.unsigned_abs())?;
                of(base)?.checked_add(scaled)?.checked_add(offset.unsigned_abs())?
            }
            Effect::Load | Effect::Unknown => return None,
        }));
    }
    largest
}
