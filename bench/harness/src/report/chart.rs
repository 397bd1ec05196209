//! A bar per row: our lead over the best peer, on a logarithmic axis.

use std::fmt::{self, Write};

use super::escape;
use crate::outcome::{RowOutcome, SuiteOutcome};

const WIDTH: f64 = 1100.0;
const MARGIN: f64 = 16.0;
const LINE: f64 = 20.0;
const LABELS_END: f64 = 430.0;
/// Where a lead of 1 stands.
const PAR: f64 = 620.0;
const PER_DOUBLING: f64 = 56.0;
/// Longer bars are cut short; their figure stands beside them.
const DOUBLINGS: i32 = 3;
const FIGURES_START: f64 = 806.0;
const SMALL_PRINT_COLUMNS: usize = 170;

fn position(lead: f64) -> f64 {
    PAR + lead.log2().clamp(-f64::from(DOUBLINGS), f64::from(DOUBLINGS)) * PER_DOUBLING
}

#[derive(Default)]
struct Chart {
    body: String,
    baseline: f64,
}

pub(super) fn svg(setting: &str, suites: &[SuiteOutcome]) -> Result<String, fmt::Error> {
    let mut chart = Chart::default();
    chart.heading("Piecework's lead over the best peer: ratio of medians, with its spread")?;
    for suite in suites.iter().filter(|suite| suite.rows.iter().any(|row| row.lead().is_some())) {
        chart.heading(&suite.title)?;
        chart.axis()?;
        suite.rows.iter().try_for_each(|row| chart.bar(row))?;
    }
    chart.baseline += LINE / 2.0;
    setting.lines().try_for_each(|fact| chart.small_print(fact))?;
    chart.small_print(&format!("Threads: {}", suites[0].threads))?;
    let (body, height) = (chart.body, chart.baseline + MARGIN);
    Ok(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' width='{WIDTH}' \
         font-family='sans-serif' font-size='12' fill='#222'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n"
    ))
}

impl Chart {
    fn text(&mut self, x: f64, style: &str, text: &str) -> fmt::Result {
        writeln!(self.body, "<text x='{x}' y='{}' {style}>{}</text>", self.baseline, escape(text))
    }

    /// A rectangle between two positions, centred on the current line.
    fn span(&mut self, from: f64, to: f64, height: f64, colour: &str) -> fmt::Result {
        let (x, width) = (from.min(to), (from - to).abs().max(1.0));
        let y = self.baseline - 4.0 - height / 2.0;
        writeln!(
            self.body,
            "<rect x='{x:.1}' y='{y}' width='{width:.1}' height='{height}' fill='{colour}'/>"
        )
    }

    fn heading(&mut self, title: &str) -> fmt::Result {
        self.baseline += LINE * 1.5;
        self.text(MARGIN, "font-size='14' font-weight='bold'", title)
    }

    fn axis(&mut self) -> fmt::Result {
        (-DOUBLINGS..=DOUBLINGS).map(|power| 2f64.powi(power)).try_for_each(|lead| {
            self.text(position(lead), "text-anchor='middle' fill='#666'", &format!("{lead}×"))
        })
    }

    fn bar(&mut self, row: &RowOutcome) -> fmt::Result {
        let (Some(lead), Some(ours), Some(peer)) = (row.lead(), row.ours(), row.best_peer()) else {
            return Ok(());
        };
        self.baseline += LINE;
        self.text(LABELS_END, "text-anchor='end'", &row.name)?;
        for power in -DOUBLINGS..=DOUBLINGS {
            let x = position(2f64.powi(power));
            self.span(x, x, LINE, if power == 0 { "#666" } else { "#e4e4e4" })?;
        }
        self.span(PAR, position(lead), 13.0, if lead >= 1.0 { "#4a90d9" } else { "#e8883a" })?;
        let spread = 1.0 + ours.summary.spread.hypot(peer.summary.spread);
        self.span(position(lead / spread), position(lead * spread), 1.5, "#222")?;
        self.text(FIGURES_START, "", &format!("{lead:.2}× {}", peer.name))
    }

    fn small_print(&mut self, fact: &str) -> fmt::Result {
        let mut lines = vec![String::new()];
        for word in fact.split_inclusive(' ') {
            match lines.last_mut() {
                Some(line) if line.len() + word.len() <= SMALL_PRINT_COLUMNS => *line += word,
                _ => lines.push(word.to_owned()),
            }
        }
        lines.iter().try_for_each(|line| {
            self.baseline += LINE * 0.75;
            self.text(MARGIN, "font-size='11' fill='#666'", line)
        })
    }
}
