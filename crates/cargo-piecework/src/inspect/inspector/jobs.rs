//! The verdict on a job, which takes more into account than its entry's own loops.

use std::collections::HashSet;

use super::Inspector;
use crate::inspect::analysis::{Analysis, Author, Callee, Cause, Loop, Reason, Verdict};
use crate::inspect::binary::FunctionId;
use crate::inspect::catalog::{Entry, Kind};
use crate::inspect::isa::Flow;

/// The function that the macro puts the user's body in.
const BODY: &str = "__piecework_body";

impl Inspector {
    /// The verdict on an entry. A job also answers for the loops of the functions that it calls.
    pub fn verdict(&self, entry: Entry) -> Verdict {
        let analysis = self.analysis(entry.function);
        let mut seen = HashSet::from([entry.function]);
        let mut calls =
            analysis.warm_calls().filter(|_| entry.copy.is_some() && analysis.verdict.passes());
        let culprit = calls.find_map(|(call, callee)| {
            let function = self.scalar_loop_under(callee, &mut seen)?;
            let name = self.binary.functions[function].name().to_owned();
            let obstacle = self.analysis(function).verdict.reasons()[0].at;
            let at = obstacle.or(Some(analysis.graph.instructions[call].address));
            Some(Reason { cause: Cause::ScalarCallee(name), at })
        });
        let verdict =
            culprit.map_or_else(|| analysis.verdict.clone(), |it| Verdict::Scalar(vec![it]));
        let mut reasons = verdict.reasons().to_vec();
        if entry.has_lanes() {
            reasons.extend(self.scalar_pieces(entry));
        } else if let Some(own_loop) = self.own_loop(entry, &analysis) {
            reasons.retain(|reason| !reason.cause.is_lifted_by_lanes());
            reasons.push(own_loop);
        } else {
            return verdict;
        }
        verdict.because(reasons)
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

    fn scalar_loop_under(
        &self,
        callee: &Callee,
        seen: &mut HashSet<FunctionId>,
    ) -> Option<FunctionId> {
        let mut pending = vec![callee.clone()];
        while let Some(callee) = pending.pop() {
            let Callee::Function(function) = callee else { continue };
            let name = self.binary.functions[function].name();
            if Author::of(name) == Author::Runtime || !seen.insert(function) {
                continue;
            }
            let analysis = self.analysis(function);
            if analysis.hot_loop.is_some() && !analysis.verdict.passes() {
                return Some(function);
            }
            pending.extend(analysis.warm_calls().map(|(_, callee)| callee.clone()));
        }
        None
    }
}
