//! Turns the examples of the guide to vectorising into one program.

use std::{env, fs};

const GUIDE: &str = "../../docs/vectorizing.md";

fn main() {
    println!("cargo::rerun-if-changed={GUIDE}");
    let guide = fs::read_to_string(GUIDE).unwrap().replace('\r', "");
    let examples = guide.split("```rust\n").skip(1).filter_map(|rest| rest.split("```").next());
    let blocks: String = examples.map(|example| format!("{{\n{example}}}\n")).collect();
    fs::write(env::var("OUT_DIR").unwrap() + "/guide.rs", format!("fn main() {{\n{blocks}}}\n"))
        .unwrap();
}
