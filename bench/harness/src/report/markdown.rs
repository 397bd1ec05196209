//! The tables, as they stand in docs/results.md.

use std::fmt::{self, Write};

use super::{CHART, escape};
use crate::effort::Effort;
use crate::outcome::{RowOutcome, SideOutcome, SuiteOutcome};

pub(super) fn page(setting: &str, suites: &[SuiteOutcome]) -> Result<String, fmt::Error> {
    let mut page = String::from("## Results\n\n");
    for fact in setting.lines() {
        writeln!(page, "- {}", escape(fact))?;
    }
    writeln!(page, "- Threads for every side, the caller included: {}", suites[0].threads)?;
    match suites[0].effort {
        Effort::Quick => writeln!(page, "- Samples: few, with `--quick`")?,
        Effort::Usual => {}
        Effort::Thorough => writeln!(page, "- Samples: four times the usual, with `--thorough`")?,
    }
    let rows = suites.iter().flat_map(|suite| &suite.rows);
    let verdicts: Vec<_> =
        rows.flat_map(|row| row.targets.iter().map(|target| target.judge(row).is_met())).collect();
    let [met, missed, open] = [Some(true), Some(false), None]
        .map(|kind| verdicts.iter().filter(|&&verdict| verdict == kind).count());
    writeln!(page, "- Targets: {met} met, {missed} missed, {open} not measured")?;
    writeln!(page, "\n![Piecework's lead over the best peer in each row]({CHART})")?;
    for suite in suites {
        table(&mut page, suite)?;
    }
    Ok(page)
}

fn table(page: &mut String, suite: &SuiteOutcome) -> fmt::Result {
    writeln!(page, "\n### {}\n", escape(&suite.title))?;
    writeln!(page, "| Work | Piecework | Best peer | Lead | Target | Other sides |")?;
    writeln!(page, "|---|---|---|---|---|---|")?;
    for row in &suite.rows {
        writeln!(page, "| {} |", cells(row).map(|lines| cell(&lines)).join(" | "))?;
    }
    for note in &suite.notes {
        writeln!(page, "\n{}", escape(note))?;
    }
    Ok(())
}

fn cells(row: &RowOutcome) -> [Vec<String>; 6] {
    let named = |side: &SideOutcome| format!("{} {}", side.name, row.figures(side));
    let best = row.best_peer();
    let rest = row.others().into_iter().filter(|side| best.is_none_or(|b| b.name != side.name));
    let missing = row.missing.iter().map(|peer| format!("missing: {peer}"));
    [
        vec![row.title()],
        Vec::from_iter(row.ours().map(|side| row.figures(side))),
        Vec::from_iter(best.map(named)),
        Vec::from_iter(row.lead().map(|lead| format!("{lead:.2}×"))),
        row.targets.iter().map(|target| target.judge(row).to_string()).collect(),
        rest.map(named).chain(missing).collect(),
    ]
}

fn cell(lines: &[String]) -> String {
    lines.iter().map(|line| escape(line)).collect::<Vec<_>>().join("<br>")
}
