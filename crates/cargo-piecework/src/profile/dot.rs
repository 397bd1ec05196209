//! A frame's dependency graph in Graphviz's language.

use std::io::{self, Write};

use super::report::{FrameDetail, NamedGraph};
use super::units;
use crate::text::printable;

pub fn write(frame: &FrameDetail<'_>, mut out: impl Write) -> io::Result<()> {
    let NamedGraph { nodes, edges, omitted_nodes } = &frame.graph;
    writeln!(out, "digraph frame_{} {{\n  rankdir=LR;\n  node [shape=box];", frame.index)?;
    if *omitted_nodes > 0 {
        writeln!(out, "  label=\"{omitted_nodes} lighter jobs are not shown\";")?;
    }
    for (index, node) in nodes.iter().enumerate() {
        let (name, at, work) = (escaped(node.name), escaped(node.at), units::time(node.work_ns));
        let calls =
            if node.calls > 1 { format!(" in {} calls", node.calls) } else { String::new() };
        let style = if node.critical { ", color=red, penwidth=2" } else { "" };
        writeln!(out, "  n{index} [label=\"{name}\\n{work}{calls}\", tooltip=\"{at}\"{style}];")?;
    }
    for edge in edges {
        let attributes = match (edge.why, edge.container) {
            (None, _) => "label=\"schedules\", style=dashed".into(),
            (_, None) => "label=\"after\"".into(),
            (_, Some(container)) => format!(
                "label=\"{}\", tooltip=\"{}\"",
                escaped(&container.name),
                escaped(&container.at)
            ),
        };
        writeln!(out, "  n{} -> n{} [{attributes}];", edge.from, edge.to)?;
    }
    writeln!(out, "}}")
}

/// Graphviz expands both backslash escapes and HTML entities in a quoted string.
fn escaped(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
