//! The verdict on a job, which takes more into account than its entry's own loops.

use std::collections::HashSet;

use super::Inspector;
use crate::inspect::analysis::{Analysis, Author, Callee, Cause, Reason, Verdict};
use crate::inspect::binary::FunctionId;
use crate::inspect::catalog::Entry;
use crate::inspect::isa::Register;

pub const SCATTERS: &str = "it has scatters, so a narrower copy may well be faster";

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

        let mut reasons = match analysis.hot_loop {
            Some(hot) => self.explain(entry, &analysis, hot, verdict),
            None => verdict.reasons().to_vec(),
        };
        if let (Verdict::NoLoop(_), true) = (verdict, is_job)
            && let Some((function, call)) =
                self.callee_that(entry, &analysis, |callee| callee.hot_loop.is_some())
        {
            reasons =
                vec![Reason { cause: Cause::LoopInCallee(self.name_of(function)), at: Some(call) }];
        }
        verdict.because(reasons)
    }

    fn name_of(&self, function: FunctionId) -> String {
        self.binary.functions[function].name().to_owned()
    }

    /// The verdict on one of the loops in the entry's `analysis`, if it has one.
    pub fn loop_verdict(&self, entry: Entry, analysis: &Analysis, index: usize) -> Option<Verdict> {
        let verdict = analysis.loops[index].role.verdict()?;
        // Explaining every loop of a whole program would take long.
        let matters = entry.copy.is_some() || analysis.hot_loop == Some(index);
        Some(match matters && !verdict.passes() {
            true => verdict.because(self.explain(entry, analysis, index, verdict)),
            false => verdict.clone(),
        })
    }

    /// Whether the entry has scatters, which can be slower than scalar code.
    pub fn has_scatters(&self, entry: Entry) -> bool {
        let analysis = self.analysis(entry.function);
        let mut accesses = analysis.graph.instructions.iter().filter_map(|it| it.memory);
        accesses.any(|memory| memory.stores && memory.index.is_some_and(Register::is_vector))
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
