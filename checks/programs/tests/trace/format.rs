//! Within a version of the format, fields are only ever added.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::recorded::{Recorded, record, text};

fn add_fields(path: String, value: &Value, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(entries) => {
            return entries
                .iter()
                .for_each(|(key, v)| add_fields(format!("{path}.{key}"), v, fields));
        }
        Value::Array(items) => {
            return items.iter().for_each(|item| add_fields(format!("{path}[]"), item, fields));
        }
        Value::String(_) => "text",
        Value::Number(_) => "number",
        Value::Bool(_) | Value::Null => "other",
    };
    fields.insert(format!("{path}: {kind}"));
}

/// The path and type of each field, by category of event.
fn fields(trace: &Recorded) -> BTreeSet<String> {
    let mut fields = BTreeSet::new();
    add_fields("header".into(), &trace.header, &mut fields);
    // Whether any thread sleeps depends on timing.
    for event in trace.events.iter().filter(|event| event["cat"] != "sleep") {
        add_fields(text(&event["cat"]).into(), event, &mut fields);
    }
    fields
}

#[test]
fn a_new_trace_has_every_field_of_the_sample_of_version_1() {
    let sample = "../../crates/cargo-piecework/tests/samples/trace-v1.json";
    let promised = fields(&Recorded::open(Path::new(env!("CARGO_MANIFEST_DIR")).join(sample)));
    let written = fields(&record(&["sample"], 1));
    assert_eq!(Vec::from_iter(promised.difference(&written)), [""; 0]);
}
