//! Finds the variables whose values each piece, or one after it, still needs.

use super::plan::{Kind, Loan, PieceId, Plan, Refusals, Remark, Variables};

/// The locals that are live at the start of each piece.
pub(super) struct Liveness(Vec<Variables>);

pub(super) fn of(plan: &Plan, refusals: &mut Refusals) -> Liveness {
    let mut live = vec![Variables::new(); plan.pieces.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for id in plan.piece_ids().rev() {
            let piece = &plan[id];
            let mut needed = piece.mentions.clone();
            for target in
                piece.targets.iter().chain(piece.shared.as_ref().map(|shared| &shared.exit))
            {
                needed.extend(&live[target.0]);
            }
            needed.extend(piece.shared.iter().flat_map(|shared| &shared.reads));
            needed.retain(|id| plan[*id].kind == Kind::Local && !piece.declares.contains(id));
            has_changed |= needed != live[id.0];
            live[id.0] = needed;
        }
    }

    for (piece, live) in plan.pieces.iter().zip(&live) {
        let borrower = live.iter().map(|&id| &plan[id]).find(|variable| variable.loan >= Loan::Yes);
        if let Some(borrower) = borrower {
            let remark = Remark { reason: "a_borrow_of_a_local", span: borrower.name.span() };
            refusals.add_around(piece.site, remark);
        }
    }
    Liveness(live)
}

impl Liveness {
    /// What `from` must put into slots when it jumps to `to`. The rest is there already.
    pub(super) fn saved(&self, plan: &Plan, from: PieceId, to: PieceId) -> Variables {
        let from = &plan[from];
        let is_held = |id: &_| from.mentions.contains(id) || from.declares.contains(id);
        let live = self.0[to.0].iter().filter(|_| from.targets.contains(&to));
        live.copied().filter(is_held).collect()
    }

    /// The variables that need a slot.
    pub(super) fn crossing(&self, plan: &Plan) -> Variables {
        let values = plan.pieces.iter().flat_map(|piece| &piece.yields);
        self.0.iter().flatten().chain(values).copied().collect()
    }
}
