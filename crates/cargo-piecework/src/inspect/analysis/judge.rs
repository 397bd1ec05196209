//! Whether a body is vector code, by weighing its packed work against its scalar work.

use std::collections::BTreeMap;

use super::body::{Body, Node, VECTOR_BYTES};
use super::cause::Cause;
use super::verdict::{Reason, Verdict, Width};
use crate::inspect::isa::{Element, Memory, Op, Register, Work};

/// A vector loop may spend one scalar instruction per this many packed ones: on a value that it
/// broadcasts, say.
pub const PACKED_PER_SCALAR: usize = 4;

/// `forks` is the number of branches that stay inside the body either way.
pub fn judge(body: &Body, forks: usize, mut reasons: Vec<Reason>) -> Verdict {
    let count = |test: fn(&Node) -> bool| body.nodes.iter().filter(|node| test(node)).count();
    let (packed, scalar) = (count(is_packed), count(is_scalar) + single_lookups(body) + forks);
    let widest_access = body.nodes.iter().filter_map(|node| Some(node.stream?.bytes)).max();
    let has = |test: fn(&Cause) -> bool| reasons.iter().any(|reason| test(&reason.cause));

    let Some((element, lanes)) = commonest_shape(&body.nodes) else {
        return match moved_bytes(body).filter(|_| scalar == 0 && !has(Cause::is_call)) {
            Some(bytes) => Verdict::Vectorized(Width::Bytes(bytes)),
            None if scalar == 0 && reasons.is_empty() => {
                Verdict::Scalar(struct_copy(body).into_iter().collect())
            }
            None => Verdict::Scalar(reasons),
        };
    };

    let width = data_width(body).unwrap_or(Width::Lanes(lanes, element));
    // Scalar code borrows packed instructions for some conversions and for counting bits.
    let moves_single_values = widest_access.is_some_and(|bytes| bytes <= element.bytes());
    if has(Cause::is_call) || scalar >= 2 * packed || (scalar >= packed && moves_single_values) {
        return Verdict::Scalar(reasons);
    }
    let is_mere_pair = |node: &Node| node.lanes() <= 2 && node.used_bytes < VECTOR_BYTES;
    if body.nodes.iter().filter(|node| node.lanes() > 1).all(is_mere_pair) {
        reasons.extend(struct_copy(body).filter(|_| reasons.is_empty()));
        reasons.push(Reason { cause: Cause::SmallVectors, at: None });
        return Verdict::Partly(width, reasons);
    }
    if scalar * PACKED_PER_SCALAR > packed || (scalar > 0 && has(Cause::is_serial)) {
        return Verdict::Partly(width, reasons);
    }
    Verdict::Vectorized(width)
}

/// A struct that fills no register is copied by moves of different sizes.
fn struct_copy(body: &Body) -> Option<Reason> {
    let is_moved = |node: &Node| node.stream.is_some() && node.values().next().is_none();
    let is_copy =
        |node: &&Node| node.is_data && node.values().all(|from| is_moved(&body.nodes[from]));
    let mut stores = (body.nodes.iter().filter(is_copy))
        .filter_map(|node| Some((node, node.stream.filter(|memory| memory.stores)?.bytes)));
    let (first, size) = stores.next()?;
    (stores.any(|(_, other)| other != size))
        .then_some(Reason { cause: Cause::StructCopy, at: Some(first.instruction.address) })
}

pub fn is_packed(node: &Node) -> bool {
    node.lanes() > 1
        || (node.instruction.work == Work::Bitwise
            && node.used_bytes >= VECTOR_BYTES
            && !node.inputs.is_empty())
}

/// Arithmetic on single elements. Counting and addressing are not, nor is testing a lane mask.
pub fn is_scalar(node: &Node) -> bool {
    match (node.instruction.work, node.instruction.op) {
        (Work::Scalar(_), _) | (Work::Integer, Op::Atomic | Op::Divide) => true,
        (Work::Packed(_), _) => node.lanes() <= 1,
        // Lanes that are filled one by one from general registers were worked out one by one.
        (Work::Shuffle, _) => [Register::is_general, Register::is_vector]
            .into_iter()
            .all(|test| node.instruction.reads.iter().any(test)),
        (Work::Integer, Op::Compare) => node.stream.is_some(),
        (Work::Integer, Op::Add) => node.is_data,
        (Work::Integer, _) => node.is_data || (node.makes_data && !node.inputs.is_empty()),
        _ => false,
    }
}

/// Without a gather or a scatter, each lane's lookup is an instruction of its own.
fn single_lookups(body: &Body) -> usize {
    let singles = body.nodes.iter().filter(|node| !node.stream.is_some_and(is_wide));
    singles.filter(|node| body.is_lookup(node) && !is_scalar(node)).count()
}

fn is_wide(memory: Memory) -> bool {
    memory.bytes >= VECTOR_BYTES || memory.index.is_some_and(Register::is_vector)
}

/// The width of a body without arithmetic, if it moves whole vectors and no single elements.
fn moved_bytes(body: &Body) -> Option<u8> {
    let streams = body.nodes.iter().filter(|node| node.stream.is_some());
    let (wide, narrow): (Vec<_>, Vec<_>) =
        streams.partition(|node| node.stream.is_some_and(is_wide));
    // Widening or narrowing has one small access per vector, where filling lanes singly has several.
    let changes_size = narrow.len() <= wide.len()
        && narrow.iter().all(|node| node.instruction.uses_vector_registers())
        && body.nodes.iter().any(|node| node.instruction.work == Work::Shuffle);
    wide.iter()
        .map(|node| node.instruction.bytes)
        .max()
        .filter(|_| narrow.is_empty() || changes_size)
}

/// The width of the work on the data. Integers that only steer it have a type of their own: the
/// offsets of a gather are `i64`, and `bool`s are shifted as `i16`.
fn data_width(body: &Body) -> Option<Width> {
    let is_float =
        |node: &Node| matches!(node.instruction.work, Work::Packed(element) if element.is_float());
    let nodes = body.nodes.iter().zip(body.steering());
    let telling = nodes.filter(|&(node, steers)| !steers || is_float(node)).map(|(node, _)| node);
    let shape = commonest_shape(telling).map(|(element, lanes)| Width::Lanes(lanes, element));
    shape.or_else(|| {
        let moves = body.nodes.iter().filter(|node| node.stream.is_some_and(is_wide));
        moves.map(|node| node.instruction.bytes).max().map(Width::Bytes)
    })
}

/// The element type and lane count of most of the packed arithmetic. Floats go first, because
/// float code does much of its work on the bits.
fn commonest_shape<'a>(nodes: impl IntoIterator<Item = &'a Node<'a>>) -> Option<(Element, u8)> {
    let mut counts = BTreeMap::new();
    for node in nodes.into_iter().filter(|node| node.lanes() > 1) {
        if let Work::Packed(element) = node.instruction.work {
            *counts.entry((element, node.lanes())).or_insert(0) += 1;
        }
    }
    counts
        .into_iter()
        .max_by_key(|&((element, lanes), count)| (element.is_float(), count, lanes))
        .map(|(shape, _)| shape)
}
