//! The verdict on a job, which takes more into account than its entry's own loops.

use std::collections::HashSet;

use super::Inspector;
use crate::inspect::analysis::{Analysis, Author, Callee, Cause, Loop, Reason, Verdict};
use crate::inspect::binary::{FunctionId, demangle};
use crate::inspect::catalog::{Entry, Kind};
use crate::inspect::isa::Flow;

/// The function that the macro puts the user's body in.
const BODY: &str = "__piecework_body";
const MATH: &str = "piecework_math";

impl Inspector {
    /// The verdict on an entry. A job also answers for the loops of the functions that it calls.
    pub fn verdict(&self, entry: Entry) -> Verdict {
        let analysis = self.analysis(entry.function);
        let (verdict, is_job) = (&analysis.verdict, entry.copy.is_some());
        if verdict.passes() {
            let scalar = |callee: &Analysis| callee.hot_loop.is_some() && !callee.verdict.passes();
            return match is_job.then(|| self.callee_that(entry, &analysis, scalar)).flatten() {
                Some((function, call)) => {
                    let at = self.analysis(function).verdict.reasons()[0].at.or(Some(call));
                    let cause = Cause::ScalarCallee(self.name_of(function));
                    Verdict::Scalar(vec![Reason { cause, at }])
                }
                None => verdict.clone(),
            };
        }

        let mut reasons = verdict.reasons().to_vec();
        // Those functions have no branch until something else makes the loop scalar.
        let is_in_math = |it: &Reason| it.at.is_some_and(|at| self.lines.is_within(at, MATH));
        reasons.retain(|reason| reason.cause != Cause::Branch || !is_in_math(reason));
        if let Some(push) = self.push(&analysis) {
            reasons.retain(|reason| reason.cause.is_call() || reason.cause.is_serial());
            reasons.push(push);
        }
        if let (Verdict::NoLoop(_), true) = (verdict, is_job)
            && let Some((function, call)) =
                self.callee_that(entry, &analysis, |callee| callee.hot_loop.is_some())
        {
            reasons =
                vec![Reason { cause: Cause::LoopInCallee(self.name_of(function)), at: Some(call) }];
        }
        if let Some(own_loop) = self.own_loop(entry, &analysis) {
            reasons.retain(|reason| !reason.cause.is_lifted_by_lanes());
            reasons.push(own_loop);
        }
        reasons.extend(self.scalar_pieces(entry));
        verdict.because(reasons)
    }

    fn name_of(&self, function: FunctionId) -> String {
        self.binary.functions[function].name().to_owned()
    }

    /// A `Vec::push` in the hot loop. Its own call is on a cold path, so the loop does not show it.
    fn push(&self, analysis: &Analysis) -> Option<Reason> {
        let is_in_push = |at: &u64| {
            let mut is_in_push = false;
            self.lines.for_each_function(*at, |mangled| {
                is_in_push |=
                    mangled.contains("push") && demangle(mangled).starts_with("<alloc::vec::Vec<");
            });
            is_in_push
        };
        let ranges = analysis.loops[analysis.hot_loop?].instructions.iter().cloned();
        let mut all = ranges.flatten().map(|at| analysis.graph.instructions[at].address);
        all.find(is_in_push).map(|at| Reason { cause: Cause::Push, at: Some(at) })
    }

    /// The reason to try `lanes`, if the loop at fault is the body's, in a job that could have them.
    fn own_loop(&self, entry: Entry, analysis: &Analysis) -> Option<Reason> {
        let hot = &analysis.loops[analysis.hot_loop.filter(|_| !analysis.verdict.passes())?];
        let job = self.catalog.jobs().find(|job| job.entries.contains(&entry))?;
        let outermost = analysis.loops.iter().find(|it| it.depth == 1 && it.contains(hot))?;
        let inner = analysis.loops.iter().filter(|it| it.depth == 2 && outermost.contains(it));
        let inner = inner.max_by_key(|it| (it.contains(hot), it.size()))?;
        let branches = |found: &Loop| {
            let all =
                found.instructions.iter().flat_map(|it| &analysis.graph.instructions[it.clone()]);
            all.filter(|it| matches!(it.flow, Flow::Branch(_)))
                .map(|it| it.address)
                .collect::<Vec<_>>()
        };
        let is_in_body = |at: &u64| self.lines.is_within(*at, BODY);
        let at = branches(inner).into_iter().rfind(is_in_body)?;
        let is_over_calls = !branches(outermost).iter().all(is_in_body);
        (job.kind == Kind::Job && !job.has_lanes() && is_over_calls && !outermost.is_over_rows)
            .then_some(Reason { cause: Cause::OwnLoop, at: Some(at) })
    }

    /// The pieces of a laned entry that the macro left scalar, each with the reason that it gave.
    pub fn scalar_pieces(&self, entry: Entry) -> Vec<Reason> {
        let mut pieces = Vec::<Reason>::new();
        let analysis = self.analysis(entry.function);
        for instruction in analysis.graph.instructions.iter().filter(|_| entry.has_lanes()) {
            let at = instruction.address;
            self.lines.for_each_function(at, |mangled| {
                let is_known = |piece: &Reason, cause: &Cause| {
                    let place = |at: u64| self.lines.user_location(at);
                    piece.cause == *cause && piece.at.and_then(place) == place(at)
                };
                let cause = Cause::of_remark(mangled);
                let cause =
                    cause.filter(|cause| !pieces.iter().any(|piece| is_known(piece, cause)));
                pieces.extend(cause.map(|cause| Reason { cause, at: Some(at) }));
            });
        }
        pieces
    }

    /// A function of the user's under the entry that passes `test`, and the call that leads to it.
    fn callee_that(
        &self,
        entry: Entry,
        analysis: &Analysis,
        test: impl Fn(&Analysis) -> bool,
    ) -> Option<(FunctionId, u64)> {
        let mut seen = HashSet::from([entry.function]);
        analysis.warm_calls().find_map(|(call, callee)| {
            let mut pending = vec![callee.clone()];
            while let Some(callee) = pending.pop() {
                let Callee::Function(function) = callee else { continue };
                let name = self.binary.functions[function].name();
                if Author::of(name) == Author::Runtime || !seen.insert(function) {
                    continue;
                }
                let callee = self.analysis(function);
                if test(&callee) {
                    return Some((function, analysis.graph.instructions[call].address));
                }
                pending.extend(callee.warm_calls().map(|(_, callee)| callee.clone()));
            }
            None
        })
    }
}
