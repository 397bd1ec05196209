//! Decides which pieces need no mask, and which elements are copied into slots.

use quote::ToTokens;
use syn::Type;

use super::plan::{Exposure, Kind, PieceId, Plan, Step, VariableId, Variables};
use super::syntax::names_in_tokens;
use crate::calls::{Calls, Passing};

pub(super) struct Schedule {
    /// The pieces, from the first on, that all lanes are sure to run together.
    pub(super) unmasked: Vec<PieceId>,
    /// What the lanes wait for after those, unless the last of them sends each its own way.
    pub(super) first_wait: PieceId,
    /// The elements that are kept in slots.
    pub(super) staged: Variables,
    /// Whether some loop may move calls to other lanes.
    pub(super) packs: bool,
}

pub(super) fn of(plan: &Plan, calls: &Calls<'_>) -> Schedule {
    let (mut unmasked, mut first_wait) = (Vec::new(), PieceId::FIRST);
    for step in &plan.steps {
        let (entry, piece) = (step.entry(), &plan[step.entry()]);
        let only_target = piece.targets.first().filter(|_| piece.targets.len() == 1);
        first_wait = match (step, &piece.shared) {
            _ if entry != first_wait => break,
            (Step::Piece(_), _) => only_target.copied().unwrap_or(PieceId::END),
            (Step::Loop { .. }, Some(shared)) if only_target == Some(&entry) => shared.exit,
            (Step::Loop { .. }, _) => break,
        };
        unmasked.push(entry);
    }

    let later = plan.pieces[PieceId::FIRST.0 + 1..].iter().filter(|piece| !piece.is_ordered);
    let mut staged: Variables = later.flat_map(|piece| &piece.mentions).copied().collect();
    staged.retain(|&id| may_be_copied(plan, calls, id));
    let packs = (plan.steps.iter())
        .any(|step| matches!(step, Step::Loop { head, .. } if !unmasked.contains(head)));
    Schedule { unmasked, first_wait, staged, packs }
}

/// A copy has another address, which `ptr::eq(element, other)` would notice if `other` can point to the
/// same element: when another parameter has elements of that type, or is a struct that may.
fn may_be_copied(plan: &Plan, calls: &Calls<'_>, id: VariableId) -> bool {
    let Kind::Element { parameter: position, is_mut } = plan[id].kind else { return false };
    let words = |ty: &Type| names_in_tokens(ty.to_token_stream()).into_iter().map(|(word, _)| word);
    let own: Vec<_> = words(calls.parameters[position].ty).collect();
    let mut others = calls.parameters.iter().enumerate().filter(|(other, parameter)| {
        *other != position
            && matches!(parameter.passing, Passing::Uniform | Passing::Element { is_mut: false })
            && parameter.ty.to_token_stream().to_string().contains('&')
    });
    let exposure = plan[id].exposure;
    let may_alias = |(_, other): (usize, &crate::calls::Passed<'_>)| {
        let is_list = matches!(other.ty, Type::Reference(to) if matches!(*to.elem, Type::Slice(_) | Type::Array(_)));
        words(other.ty).any(|word| own.contains(&word))
            || exposure == Exposure::PassedWithShared
                && other.passing == Passing::Uniform
                && !is_list
    };
    is_mut || exposure == Exposure::None || !others.any(may_alias)
}
