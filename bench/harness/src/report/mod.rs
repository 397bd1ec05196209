//! Turns the saved results of the suites into a Markdown page and a chart.

mod chart;
mod markdown;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use crate::outcome::SuiteOutcome;

const CHART: &str = "performance.svg";

/// Writes `results.md` and its chart into `directory`. `setting` holds one fact per line: first
/// the machine, then the versions.
pub fn write(directory: &Path, setting: &str, saved: &[PathBuf]) -> Result<(), Box<dyn Error>> {
    let mut suites = Vec::new();
    for path in saved {
        let json = fs::read_to_string(path).map_err(|e| format!("{}: {e}", path.display()))?;
        suites.push(serde_json::from_str::<SuiteOutcome>(&json)?);
    }
    suites.retain(|suite| !suite.rows.is_empty());
    if suites.is_empty() {
        return Err("no row was run; --list prints their names".into());
    }
    fs::write(directory.join("results.md"), markdown::page(setting, &suites)?)?;
    fs::write(directory.join(CHART), chart::svg(setting, &suites)?)?;
    Ok(())
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('|', "&#124;")
}
