//! Whether a body is vector code, by weighing its packed work against its scalar work.

use std::collections::BTreeMap;

use super::body::{Body, Node, VECTOR_BYTES};
use super::verdict::{Cause, Reason, Verdict, Width};
use crate::isa::{Element, Op, Work};

/// A vector loop may spend one scalar instruction per this many packed ones: on a value that it
/// broadcasts, say.
const PACKED_PER_SCALAR: usize = 4;

/// `forks` is the number of branches that stay inside the body either way.
pub fn judge(body: &Body, forks: usize, mut reasons: Vec<Reason>) -> Verdict {
    let count = |test: fn(&Node) -> bool| body.nodes.iter().filter(|node| test(node)).count();
    let (packed, scalar) = (count(is_packed), count(is_scalar) + forks);
    let streams = || body.nodes.iter().filter_map(|node| Some((node, node.stream?.bytes)));
    let widest_access = streams().map(|(_, bytes)| bytes).max();
    let has = |test: fn(&Cause) -> bool| reasons.iter().any(|reason| test(&reason.cause));

    let Some((element, lanes)) = commonest_shape(body) else {
        // Without arithmetic, only moving whole vectors and nothing else makes a vector loop.
        let is_wide = |(node, bytes): (&Node, u8)| {
            bytes >= VECTOR_BYTES || is_gather(node) || is_widening_load(node)
        };
        let widest = streams().map(|(node, _)| node.instruction.bytes).max().unwrap_or(0);
        let is_vector = widest >= VECTOR_BYTES
            && scalar == 0
            && streams().all(|stream| is_wide(stream) || is_narrowing_store(stream.0));
        return match is_vector && !has(Cause::is_call) {
            true => Verdict::Vectorized(Width::Bytes(widest)),
            false => Verdict::Scalar(reasons),
        };
    };

    let width = Width::Lanes(lanes, element);
    // Scalar code borrows packed instructions for some conversions and for counting bits.
    let moves_single_values = widest_access.is_some_and(|bytes| bytes <= element.bytes());
    if has(Cause::is_call) || scalar >= 2 * packed || (scalar >= packed && moves_single_values) {
        return Verdict::Scalar(reasons);
    }
    let is_mere_pair = |node: &Node| node.lanes() <= 2 && node.used_bytes < VECTOR_BYTES;
    if body.nodes.iter().filter(|node| node.lanes() > 1).all(is_mere_pair) {
        reasons.push(Reason { cause: Cause::SmallVectors, at: None });
        return Verdict::Partly(width, reasons);
    }
    if scalar * PACKED_PER_SCALAR > packed || (scalar > 0 && has(Cause::is_serial)) {
        return Verdict::Partly(width, reasons);
    }
    Verdict::Vectorized(width)
}

fn is_packed(node: &Node) -> bool {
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
        (Work::Integer, Op::Compare) => node.stream.is_some(),
        (Work::Integer, Op::Add) => node.is_data,
        (Work::Integer, _) => node.is_data || (node.makes_data && !node.inputs.is_empty()),
        _ => false,
    }
}

fn is_gather(node: &Node) -> bool {
    node.stream.and_then(|memory| memory.index).is_some_and(|index| index.is_vector())
}

/// Several small elements loaded into wider lanes, as opposed to one element into one lane.
fn is_widening_load(node: &Node) -> bool {
    node.instruction.work == Work::Shuffle
        && !node.instruction.reads.iter().any(|register| register.is_vector())
}

/// Wide lanes stored as several small elements.
fn is_narrowing_store(node: &Node) -> bool {
    node.instruction.work == Work::Shuffle
        && node.stream.is_some_and(|memory| memory.stores && memory.bytes >= 8)
        && node.instruction.bytes > VECTOR_BYTES
}

/// The element type and lane count of most of the packed arithmetic. Floats go first, because
/// float code does much of its work on the bits.
fn commonest_shape(body: &Body) -> Option<(Element, u8)> {
    let mut counts = BTreeMap::new();
    for node in body.nodes.iter().filter(|node| node.lanes() > 1) {
        if let Work::Packed(element) = node.instruction.work {
            *counts.entry((element, node.lanes())).or_insert(0) += 1;
        }
    }
    counts
        .into_iter()
        .max_by_key(|&((element, lanes), count)| (element.is_float(), count, lanes))
        .map(|(shape, _)| shape)
}
