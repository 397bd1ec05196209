//! What a row should achieve, and whether it did.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::outcome::{RowOutcome, SideOutcome};

/// The most that our side may cost.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    bar: Bar,
    /// How many times better than the bar we must be.
    lead: f64,
    slack: f64,
    on_p99: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Bar {
    BestPeer,
    BestOf(Vec<String>),
    Fixed(f64),
}

impl Target {
    /// At least `lead` times as fast as the side with this name.
    pub fn times(lead: f64, side: &str) -> Self {
        Self::times_best_of(lead, &[side])
    }

    /// At least `lead` times as fast as the best of the sides with these names.
    pub fn times_best_of(lead: f64, sides: &[&str]) -> Self {
        Self::new(Bar::BestOf(sides.iter().map(|&side| side.to_owned()).collect()), lead)
    }

    /// At least `lead` times as fast as the best peer.
    pub fn times_best_peer(lead: f64) -> Self {
        Self::new(Bar::BestPeer, lead)
    }

    /// At most `factor` times the cost of the side with this name.
    pub fn within(factor: f64, side: &str) -> Self {
        Self::times(1.0 / factor, side)
    }

    /// At most `limit`, in the row's unit.
    pub fn at_most(limit: f64) -> Self {
        Self::new(Bar::Fixed(limit), 1.0)
    }

    /// Also met when we are no more than `slack` behind, in the row's unit.
    pub fn or_behind_by(self, slack: f64) -> Self {
        Self { slack, ..self }
    }

    /// Compares 99th percentiles instead of medians, and makes the row show them.
    pub fn on_p99(self) -> Self {
        Self { on_p99: true, ..self }
    }

    fn new(bar: Bar, lead: f64) -> Self {
        Self { bar, lead, slack: 0.0, on_p99: false }
    }

    pub(crate) fn is_on_p99(&self) -> bool {
        self.on_p99
    }

    pub(crate) fn judge(&self, row: &RowOutcome) -> Verdict {
        let cost = |side: &SideOutcome| match self.on_p99 {
            true => side.summary.p99,
            false => side.summary.median,
        };
        let bar = match &self.bar {
            Bar::BestPeer => row.best_peer().map(cost),
            Bar::BestOf(names) => {
                let named = row.sides.iter().filter(|side| names.contains(&side.name));
                named.map(cost).min_by(f64::total_cmp)
            }
            Bar::Fixed(limit) => Some(*limit),
        };
        let result = bar.zip(row.ours().map(cost)).map(|(bar, ours)| {
            let is_met = ours * self.lead <= bar || (self.slack > 0.0 && ours <= bar + self.slack);
            let figure = match self.bar {
                Bar::Fixed(_) => row.quantity(ours),
                _ => format!("{:.2}×", bar / ours),
            };
            (is_met, figure)
        });
        Verdict { goal: self.describe(row), result }
    }

    fn describe(&self, row: &RowOutcome) -> String {
        let lead = (self.lead * 100.0).round() / 100.0;
        let mut goal = match &self.bar {
            Bar::BestPeer => format!("{lead}× the best peer"),
            Bar::BestOf(names) if names.len() == 1 => format!("{lead}× {}", names[0]),
            Bar::BestOf(names) => format!("{lead}× the best of {}", names.join(" and ")),
            Bar::Fixed(limit) => format!("at most {}", row.quantity(*limit)),
        };
        if self.slack > 0.0 {
            goal += &format!(", or within {}", row.quantity(self.slack));
        }
        if self.on_p99 {
            goal += ", in p99";
        }
        goal
    }
}

pub(crate) struct Verdict {
    goal: String,
    /// Whether it was met, and by what figure. Absent if a side that it needs did not run.
    result: Option<(bool, String)>,
}

impl Verdict {
    pub fn is_met(&self) -> Option<bool> {
        self.result.as_ref().map(|result| result.0)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.result {
            Some((true, figure)) => write!(f, "{}: met, {figure}", self.goal),
            Some((false, figure)) => write!(f, "{}: **missed**, {figure}", self.goal),
            None => write!(f, "{}: not measured", self.goal),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::{Role, Summary};

    #[test]
    fn targets_are_judged_against_the_side_that_they_name() {
        let mut row = RowOutcome::named("work");
        let sides =
            [("us", Role::Ours, 100.0), ("a", Role::Peer, 200.0), ("b", Role::Reference, 60.0)];
        for (name, role, cost) in sides {
            let summary = Summary::of(vec![cost]);
            row.sides.push(SideOutcome { name: name.to_owned(), role, grain: None, summary });
        }
        let verdict = |target: Target| target.judge(&row).to_string();

        assert_eq!(verdict(Target::times_best_peer(2.0)), "2× the best peer: met, 2.00×");
        assert_eq!(verdict(Target::times(2.5, "a")), "2.5× a: **missed**, 2.00×");
        assert_eq!(verdict(Target::within(1.25, "b")), "0.8× b: **missed**, 0.60×");
        assert_eq!(
            verdict(Target::times_best_of(1.0, &["a", "b"]).or_behind_by(50.0)),
            "1× the best of a and b, or within 50.0 ns: met, 0.60×"
        );
        assert_eq!(verdict(Target::at_most(99.0)), "at most 99.0 ns: **missed**, 100 ns");
        assert_eq!(verdict(Target::times(1.0, "absent")), "1× absent: not measured");
    }
}
