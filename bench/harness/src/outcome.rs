//! What was measured.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::effort::Effort;
use crate::{Target, format};

#[derive(Serialize, Deserialize)]
pub(crate) struct SuiteOutcome {
    pub title: String,
    pub threads: usize,
    pub effort: Effort,
    pub notes: Vec<String>,
    pub rows: Vec<RowOutcome>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RowOutcome {
    pub name: String,
    /// Nanoseconds if absent.
    pub unit: Option<String>,
    pub per: Option<String>,
    pub targets: Vec<Target>,
    pub sides: Vec<SideOutcome>,
    pub missing: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Role {
    Ours,
    Peer,
    Reference,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SideOutcome {
    pub name: String,
    pub role: Role,
    pub grain: Option<usize>,
    pub summary: Summary,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Summary {
    pub median: f64,
    /// Half the distance between the quartiles, as a fraction of the median.
    pub spread: f64,
    pub p99: f64,
    pub count: usize,
}

impl Summary {
    pub fn of(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let quantile = |fraction: f64| {
            let rank = fraction * (values.len() - 1) as f64;
            let (below, above) = (values[rank.floor() as usize], values[rank.ceil() as usize]);
            below + (above - below) * rank.fract()
        };
        let median = quantile(0.5);
        let half_range = (quantile(0.75) - quantile(0.25)) / 2.0;
        let spread = if median == 0.0 { 0.0 } else { half_range / median.abs() };
        Self { median, spread, p99: quantile(0.99), count: values.len() }
    }
}

impl RowOutcome {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn title(&self) -> String {
        match &self.per {
            Some(item) => format!("{}, per {item}", self.name),
            None => self.name.clone(),
        }
    }

    pub fn ours(&self) -> Option<&SideOutcome> {
        self.sides.iter().find(|side| side.role == Role::Ours)
    }

    /// The other sides, best first.
    pub fn others(&self) -> Vec<&SideOutcome> {
        let mut others: Vec<_> = self.sides.iter().filter(|side| side.role != Role::Ours).collect();
        others.sort_by(|a, b| a.summary.median.total_cmp(&b.summary.median));
        others
    }

    pub fn best_peer(&self) -> Option<&SideOutcome> {
        self.others().into_iter().find(|side| side.role == Role::Peer)
    }

    /// The best peer's median over ours: above 1, we lead.
    pub fn lead(&self) -> Option<f64> {
        let lead = self.best_peer()?.summary.median / self.ours()?.summary.median;
        (lead.is_finite() && lead > 0.0).then_some(lead)
    }

    pub fn quantity(&self, value: f64) -> String {
        match &self.unit {
            Some(unit) => format!("{} {unit}", format::number(value)),
            None => format::nanoseconds(value),
        }
    }

    /// A side's median and spread, with its p99 and grain where they matter.
    pub fn figures(&self, side: &SideOutcome) -> String {
        let Summary { median, spread, p99, .. } = side.summary;
        let mut text = format!("{} ±{:.0}%", self.quantity(median), spread * 100.0);
        if self.targets.iter().any(Target::is_on_p99) {
            text += &format!(", p99 {}", self.quantity(p99));
        }
        if let Some(grain) = side.grain {
            text += &format!(" (grain {grain})");
        }
        text
    }
}

impl fmt::Display for RowOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title())?;
        for side in self.ours().into_iter().chain(self.others()) {
            writeln!(f, "  {:<34} {}  n={}", side.name, self.figures(side), side.summary.count)?;
        }
        for peer in &self.missing {
            writeln!(f, "  missing: {peer}")?;
        }
        if let (Some(lead), Some(peer)) = (self.lead(), self.best_peer()) {
            writeln!(f, "  => {lead:.2}× the best peer, {}", peer.name)?;
        }
        for target in &self.targets {
            writeln!(f, "  => {}", target.judge(self))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_interpolates_its_quantiles() {
        let summary = Summary::of(vec![40.0, 10.0, 30.0, 20.0]);
        assert_eq!((summary.median, summary.spread, summary.count), (25.0, 0.3, 4));
        assert!((summary.p99 - 39.7).abs() < 1e-9);
    }
}
