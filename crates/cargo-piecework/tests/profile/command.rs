//! Runs the command on a trace.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;

pub fn profile() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-piecework"));
    command.args(["piecework", "profile"]);
    command
}

pub fn run_on(trace: impl AsRef<[u8]>, flags: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("trace.json"), trace).unwrap();
    profile().current_dir(&folder).arg("trace.json").args(flags).output().unwrap()
}

/// What a run that must succeed printed.
#[track_caller]
pub fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The message of a run that must be refused.
#[track_caller]
pub fn refusal(output: Output) -> String {
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(output.stdout.is_empty());
    message
}

#[track_caller]
pub fn report_of(trace: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    serde_json::from_str(&printed(run_on(trace, &[&["--format=json"], flags].concat()))).unwrap()
}

/// Some fields of each item of a list, on a line, with times in microseconds.
#[track_caller]
pub fn lines(list: &Value, fields: &[&str]) -> Vec<String> {
    let show = |item: &Value, field: &str| match &item[field] {
        Value::String(text) => text.clone(),
        Value::Number(ns) if field.ends_with("_ns") => (ns.as_f64().unwrap() / 1e3).to_string(),
        other => other.to_string(),
    };
    let line = |item| fields.iter().map(|field| show(item, field)).collect::<Vec<_>>().join(" ");
    list.as_array().unwrap().iter().map(line).collect()
}
