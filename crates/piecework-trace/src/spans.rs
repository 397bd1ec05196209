//! Viewers need each thread's slices to nest, but spans can be dropped in any order.

use piecework_core::tuning::SPAN_HANDOVER;

use crate::event::{Entry, Kind};

/// Marks spans as crossing until the other entries nest. Each thread's entries are in a row, in the
/// order in which they ended.
pub(crate) fn untangle(entries: &mut [Entry]) {
    // Those that end later and may hold the next one, the innermost last.
    let mut around = Vec::<usize>::new();
    for position in (0..entries.len()).rev() {
        let (earlier, later) = entries.split_at_mut(position + 1);
        let entry = &mut earlier[position];
        while let Some(outer) = around.last().map(|at| &mut later[at - position - 1]) {
            if outer.thread == entry.thread && outer.event.start < entry.event.end {
                if outer.event.start <= entry.event.start {
                    break;
                }
                let is_span = [&*entry, outer].map(|entry| entry.event.kind == Kind::Span);
                match is_span {
                    [true, true] if entry.event.end - outer.event.start <= SPAN_HANDOVER => {
                        outer.event.start = entry.event.end;
                    }
                    [true, _] => {
                        entry.crosses = true;
                        break;
                    }
                    [false, is_span] => outer.crosses = is_span,
                }
            }
            around.pop();
        }
        if !entry.crosses {
            around.push(position);
        }
    }
}
