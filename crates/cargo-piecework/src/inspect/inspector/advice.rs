//! From what a loop's instructions show to what its author wrote.
//!
//! A push shows as a call that grows a list, and a short row as a bounds check. Mending those would
//! not help, so the line tables are asked where the instructions came from.

use super::Inspector;
use crate::inspect::analysis::{Analysis, Cause, IN_ORDER, Loop, Reason, Verdict};
use crate::inspect::binary::{Origin, demangle};
use crate::inspect::catalog::{CopyId, Entry, Item, Kind};
use crate::inspect::isa::Flow;

/// The function that the macro puts the user's body in.
const BODY: &str = "__piecework_body";
const MATH: &str = "piecework_math";
/// Parts of the paths of the libraries' source files.
const TABLES: &[&str] = &["hashbrown", "collections/btree", "gather/histogram", "gather/multi_map"];
const EXTREMES: &[&str] = &["gather/extremes"];

impl Inspector {
    pub fn fix(&self, entry: Entry, cause: &Cause) -> &'static str {
        let could_have_lanes = entry.copy.is_some() && {
            let analysis = self.analysis(entry.function);
            let site = |hot: usize| Site::new(self, entry, &analysis, hot);
            analysis.hot_loop.is_some_and(|hot| site(hot).could_have_lanes())
        };
        cause.fix(could_have_lanes)
    }

    /// The reasons to give for the failing `verdict` on the loop at `index`.
    pub(super) fn explain(
        &self,
        entry: Entry,
        analysis: &Analysis,
        index: usize,
        verdict: &Verdict,
    ) -> Vec<Reason> {
        let site = Site::new(self, entry, analysis, index);
        let mut reasons = verdict.reasons().to_vec();
        // Those functions have no branch until something else makes the loop scalar.
        let is_in_math = |it: &Reason| it.at.is_some_and(|at| self.lines.is_within(at, MATH));
        reasons.retain(|reason| reason.cause != Cause::Branch || !is_in_math(reason));

        if let Some(reason) = site.container(&reasons).or_else(|| site.short_rows()) {
            let is_apart = |cause: &Cause| match cause {
                Cause::Call(name) => !grows_list(name) && reason.cause != Cause::Table,
                other => other.is_call() || other.is_serial() || *other == Cause::SaturatingCast,
            };
            reasons.retain(|other| is_apart(&other.cause));
            reasons.push(reason);
        } else if let Some(reason) = site.in_order() {
            reasons.retain(|other| other.cause.is_call() || other.cause.is_serial());
            reasons.push(reason);
        } else if let Some(reason) = site.own_loop().or_else(|| site.hidden_loop()) {
            reasons.retain(|other| !other.cause.is_lifted_by_lanes());
            reasons.push(reason);
        }
        for at in reasons.iter_mut().filter_map(|reason| reason.at.as_mut()) {
            *at = site.with_line(*at);
        }
        reasons.extend(self.scalar_pieces(entry));
        reasons.extend(site.lanes_lose());
        if reasons.len() > 1 {
            reasons.retain(|reason| reason.cause != Cause::Unexplained);
        }
        reasons
    }
}

fn grows_list(callee: &str) -> bool {
    callee.starts_with("<alloc::raw_vec::")
        && (callee.contains("grow") || callee.contains("reserve"))
}

/// A loop that fails, and what is around it.
struct Site<'a> {
    inspector: &'a Inspector,
    entry: Entry,
    /// None for a plain function or a closure.
    job: Option<&'a Item>,
    analysis: &'a Analysis,
    own: &'a Loop,
    outermost: &'a Loop,
}

impl<'a> Site<'a> {
    fn new(inspector: &'a Inspector, entry: Entry, analysis: &'a Analysis, index: usize) -> Self {
        let own = &analysis.loops[index];
        let outermost = analysis.loops.iter().find(|it| it.depth == 1 && it.contains(own));
        let is_its = |job: &&Item| job.kind == Kind::Job && job.entries.contains(&entry);
        let job = entry.copy.and_then(|_| inspector.catalog.jobs().find(is_its));
        Self { inspector, entry, job, analysis, own, outermost: outermost.unwrap_or(own) }
    }

    fn addresses(&self, of: &'a Loop) -> impl DoubleEndedIterator<Item = (u64, Flow)> + use<'a> {
        let instructions = &self.analysis.graph.instructions;
        let all = of.instructions.iter().flat_map(|range| &instructions[range.clone()]);
        all.map(|instruction| (instruction.address, instruction.flow))
    }

    fn branches(&self, of: &'a Loop) -> impl DoubleEndedIterator<Item = u64> + use<'a> {
        self.addresses(of).filter(|(_, flow)| matches!(flow, Flow::Branch(_))).map(|(at, _)| at)
    }

    /// An instruction that several lines share has none, and the next is the best guess.
    fn with_line(&self, at: u64) -> u64 {
        let has_line = |at: &u64| self.inspector.lines.user_location(*at).is_some();
        let mut later = self.addresses(self.own).map(|it| it.0).skip_while(|&other| other != at);
        later
            .find(|other| has_line(other) && (*other == at || self.is_in_body(*other)))
            .unwrap_or(at)
    }

    fn is_in_body(&self, at: u64) -> bool {
        self.inspector.lines.is_within(at, BODY)
    }

    fn could_have_lanes(&self) -> bool {
        // Only the loop over an `#[each]` job's calls is outside its body.
        self.job.is_some_and(|job| !job.has_lanes())
            && !self.outermost.is_over_rows
            && self.addresses(self.outermost).any(|(at, _)| self.is_in_body(at))
            && !self.branches(self.outermost).all(|at| self.is_in_body(at))
    }

    /// The use of a map, a `Min` or a list, whose insides the `reasons` point at.
    fn container(&self, reasons: &[Reason]) -> Option<Reason> {
        let find = |test: &dyn Fn(u64) -> bool| {
            self.addresses(self.own).map(|it| it.0).find(|&at| test(at))
        };
        let is_in_push = |at: u64| {
            let mut is_in_push = false;
            self.inspector.lines.for_each_function(at, |mangled| {
                is_in_push |=
                    mangled.contains("push") && demangle(mangled).starts_with("<alloc::vec::Vec<");
            });
            is_in_push
        };
        let calls = |test: fn(&str) -> bool| {
            reasons.iter().find(|it| matches!(&it.cause, Cause::Call(name) if test(name)))?.at
        };

        let table = calls(|name| {
            name.starts_with("<hashbrown::") || name.starts_with("<alloc::collections::btree::")
        });
        if let Some(at) =
            table.or_else(|| find(&|at| self.inspector.lines.is_from_library(at, TABLES)))
        {
            return Some(Reason { cause: Cause::Table, at: Some(at) });
        }
        if let Some(at) =
            self.branches(self.own).find(|&at| self.inspector.lines.is_from_library(at, EXTREMES))
        {
            return Some(Reason { cause: Cause::Extreme, at: Some(at) });
        }
        let at = Some(calls(grows_list).or_else(|| find(&is_in_push))?);
        let is_tested = reasons
            .iter()
            .any(|reason| reason.cause == Cause::Branch && !reason.at.is_some_and(is_in_push));
        Some(Reason { cause: if is_tested { Cause::Push } else { Cause::PushForEach }, at })
    }

    fn short_rows(&self) -> Option<Reason> {
        let has_no_other = self.analysis.loops.iter().all(|it| it.depth == 1);
        let at = self.addresses(self.own).map(|it| it.0).find(|&at| self.is_in_body(at));
        (self.own.is_over_rows && has_no_other).then_some(Reason { cause: Cause::ShortRows, at })
    }

    fn in_order(&self) -> Option<Reason> {
        let is_in_order = |(at, _)| self.inspector.lines.is_within(at, IN_ORDER);
        (self.entry.has_lanes() && self.addresses(self.own).any(is_in_order))
            .then_some(Reason { cause: Cause::InOrder, at: None })
    }

    /// The reason to try `lanes`, if the loop at fault is the body's, in a job that could have them.
    fn own_loop(&self) -> Option<Reason> {
        let inner =
            self.analysis.loops.iter().filter(|it| it.depth == 2 && self.outermost.contains(it));
        let inner = inner.max_by_key(|it| (it.contains(self.own), it.size()))?;
        let at = self.branches(inner).rfind(|&at| self.is_in_body(at))?;
        self.could_have_lanes().then_some(Reason { cause: Cause::OwnLoop, at: Some(at) })
    }

    /// The loops over lanes have the line of `#[job]`. One that ends on another line was not cut.
    fn hidden_loop(&self) -> Option<Reason> {
        let is_on_users_line = |at: u64| {
            let stack = self.inspector.lines.stack(at);
            let mut own = stack.iter().filter(|frame| frame.origin == Origin::User);
            stack
                .last()
                .is_some_and(|job| own.any(|it| (&it.file, it.line) != (&job.file, job.line)))
        };
        let at = self.branches(self.own).next_back().filter(|_| self.entry.has_lanes())?;
        let is_uncut = self.branches(self.own).all(is_on_users_line);
        (is_uncut && self.inspector.scalar_pieces(self.entry).is_empty())
            .then_some(Reason { cause: Cause::HiddenLoop, at: Some(at) })
    }

    fn lanes_lose(&self) -> Option<Reason> {
        let copy = self.entry.copy.filter(|copy| copy.has_lanes)?;
        let plain = self.job?.entry(Some(CopyId { has_lanes: false, ..copy }));
        (!plain.has_lanes() && self.inspector.verdict(plain).passes())
            .then_some(Reason { cause: Cause::LanesLose, at: None })
    }
}
