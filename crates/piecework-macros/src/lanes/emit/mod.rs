//! Writes the code that runs a plan, block by block.
//!
//! Its `unsafe` blocks hold none of the user's code. They rest on these rules:
//!
//! 1. A piece restores only variables that are live at its start, and every jump to it saves those that
//!    the jumping piece took out of their slots.
//! 2. No piece runs unless every check has passed. So what is in a slot has no destructor, and what may
//!    have been moved, or is a shared loop's item, is `Copy`.
//! 3. Only a block's own lanes ever wait for a piece, and packing exchanges only those.
//! 4. The copy for a CPU level is called only on a CPU that has it.

mod holes;
mod piece;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote_spanned};

use super::liveness::Liveness;
use super::plan::{
    CheckId, Kind, PieceId, Plan, Question, Remark, Step, VariableId, Variables, numbered,
};
use super::schedule::Schedule;
use super::syntax::start_of;
use crate::calls::{Calls, Passing};

/// The plain loop, and why there is no other.
pub(super) fn scalar(calls: &Calls<'_>, remarks: &[Remark]) -> TokenStream {
    let (function, count) = (&calls.function, &calls.count);
    let arguments = calls.parameters.iter().map(|parameter| parameter.argument(&code!(__call)));
    let remarks = remarks.iter().map(|remark| note(calls, remark));
    code!(#(#remarks)* for __call in 0..#count { #function(#(#arguments),*); })
}

fn note(calls: &Calls<'_>, Remark { reason, span }: &Remark) -> TokenStream {
    let name = format_ident!("scalar_because_of_{reason}");
    let (library, alias) = (calls.library, format_ident!("__remark", span = *span));
    quote_spanned!(*span=> { use #library::__private::lanes::remarks::#name as #alias; #alias(); })
}

pub(super) fn laned(
    calls: &Calls<'_>,
    plan: Plan,
    liveness: &Liveness,
    schedule: &Schedule,
    remarks: &[Remark],
) -> TokenStream {
    let slots = liveness.crossing(&plan);
    let mut emitter = Emitter { calls, plan, liveness, schedule, slots, asked: Vec::new() };
    let steps = std::mem::take(&mut emitter.plan.steps);
    let block = emitter.block(&steps);
    let block = emitter.fill_holes(block);
    let (declarations, gates, settlements) = emitter.checks();
    let (stages, stage_settlements) = emitter.stages();
    let (shared, items) = (emitter.shared_parameters(), &emitter.plan.items);
    let slots: Vec<_> = emitter.slots.iter().map(|&id| slot(id)).collect();
    let too_large = emitter.slots.iter().map(|&id| {
        let remark = Remark { reason: "a_large_variable", span: emitter.plan[id].name.span() };
        let (slot, note) = (slot(id), note(calls, &remark));
        code!(if !#slot.fits() { #note __is_laned = false; })
    });
    let (library, count, plain) = (calls.library, &calls.count, scalar(calls, &[]));
    let remarks = remarks.iter().map(|remark| note(calls, remark));
    code! {
        #(#remarks)*
        // A piece may leave unused what the whole body uses, and the plain copy has the body's warnings.
        #[allow(warnings, unused)]
        #library::__private::lanes::run(#[inline(always)] || {
            use #library::__private::lanes as __lanes;
            use __lanes::checks::{
                IsCopy as _, IsData as _, IsIterable as _, IsNotIterable as _,
                IsIterator as _, IsNotCopy as _, IsNotPure as _, IsOther as _,
                IsPointer as _, IsPure as _, IsReference as _,
            };
            use __lanes::tables::{
                HoldsData as _, HoldsNoData as _, IsNoTable as _, IsTable as _, PointsToData as _,
                PointsToNoData as _,
            };
            #shared
            #declarations
            #stages
            #(let mut #slots = __lanes::Slot::empty();)*
            let mut __is_laned = true;
            #gates
            #(#too_large)*
            if __is_laned {
                #(#items)*
                let mut __faults = __lanes::Faults::empty();
                let mut __first = 0;
                while let ::core::option::Option::Some(__block) = __lanes::Block::starting_at(__first, #count) {
                    #block
                    __first = __block.calls().end;
                }
            } else {
                #plain
            }
            #settlements
            #stage_settlements
            __lanes::Finished
        });
    }
}

struct Emitter<'a> {
    calls: &'a Calls<'a>,
    plan: Plan,
    liveness: &'a Liveness,
    schedule: &'a Schedule,
    slots: Variables,
    /// The checks on saved variables, by the variable and the path of a field, or what else is asked.
    asked: Vec<((VariableId, String), CheckId)>,
}

fn slot(id: VariableId) -> Ident {
    numbered("slot", id.0)
}

fn stage(id: VariableId) -> Ident {
    numbered("stage", id.0)
}

/// The block's part of an element's slice.
fn elements(id: VariableId) -> Ident {
    numbered("elements", id.0)
}

impl Emitter<'_> {
    /// Each element's variable, its parameter's slice, and whether it is `&mut`.
    fn all_elements(&self) -> impl Iterator<Item = (VariableId, &Ident, bool)> {
        self.plan.variable_ids().filter_map(|id| match self.plan[id].kind {
            Kind::Element { parameter, is_mut } => {
                Some((id, &self.calls.parameters[parameter].item, is_mut))
            }
            _ => None,
        })
    }

    fn shared_parameters(&self) -> TokenStream {
        // The parameters are the first variables.
        let parameters = self.calls.parameters.iter().zip(&self.plan.variables);
        let shared = parameters
            .filter(|(passed, _)| passed.passing == Passing::Uniform && passed.item != "self");
        let (items, names): (Vec<_>, Vec<_>) =
            shared.map(|(passed, variable)| (&passed.item, &variable.name)).unzip();
        code!(#(let #names = #items;)*)
    }

    /// The declarations of the stages, and the settling of their checks.
    fn stages(&self) -> (TokenStream, TokenStream) {
        let stages = self.all_elements().map(|(id, item, _)| {
            let (stage, check) = (stage(id), numbered("copies", id.0));
            let declaration = code! {
                let #check = __lanes::checks::Check::OPEN;
                let mut #stage = unsafe { __lanes::Stage::new(&*#item, #check) };
            };
            (declaration, code!(#check.settle((&&#check.subject()).is_copy());))
        });
        stages.unzip()
    }

    /// The checks' declarations, the tests of their verdicts, and their settling.
    fn checks(&self) -> (TokenStream, TokenStream, TokenStream) {
        let needed = self.plan.checks.iter().enumerate().filter(|(_, check)| check.is_needed);
        let checks = needed.map(|(number, check)| {
            let id = CheckId(number);
            let (reason, answer) = match check.question {
                Question::HasNoDestructor => ("a_destructor", None),
                Question::IsCopy => ("a_type_that_is_not_copy", Some(code!(is_copy))),
                Question::IsOwned => ("a_borrow_of_a_local", Some(code!(is_owned))),
                Question::IsPure => ("a_custom_type_in_a_loop_header", Some(code!(is_pure))),
            };
            let fails = if answer.is_some() { code!(failed) } else { code!(has_destructor) };
            let (note, answer) =
                (note(self.calls, &Remark { reason, span: check.span }), answer.iter());
            (
                code!(let #id = __lanes::checks::Check::OPEN;),
                code!(if __lanes::checks::Check::#fails(#id) { #note __is_laned = false; }),
                code!(#(#id.settle((&&&&&#id.subject()).#answer());)*),
            )
        });
        checks.collect()
    }

    fn block(&mut self, steps: &[Step]) -> TokenStream {
        let origins = code!(if __has_packed {
            ::core::option::Option::Some(&__origins)
        } else {
            ::core::option::Option::None
        });
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for (id, item, is_mut) in self.all_elements() {
            let (elements, stage, mutability) =
                (elements(id), stage(id), is_mut.then(|| code!(mut)));
            before.extend(code!(let #elements = &#mutability #item[__block.calls()];));
            if self.schedule.staged.contains(&id) {
                before.extend(code!(#stage.fill(#elements, __block);));
                after.extend(
                    is_mut.then(
                        || code!(unsafe { #stage.write_back(#elements, __block, #origins) };),
                    ),
                );
            }
        }
        let (first_wait, steps) = (self.schedule.first_wait, self.steps(steps));
        let ordered = self.ordered_pieces(&origins);
        code! {
            let mut __waiting = __lanes::Waiting::all_for(#first_wait, __block, unsafe { __lanes::Cpu::<__LEVEL>::assume() });
            let (mut __origins, mut __has_packed) = (__lanes::Origins::unmoved(), false);
            let mut __swaps = __lanes::Swaps::none();
            #before
            #steps
            #after
            #ordered
        }
    }

    fn steps(&mut self, steps: &[Step]) -> TokenStream {
        let codes = steps.iter().map(|step| match step {
            Step::Piece(id) => self.piece(*id, &code!(__waiting.gangs(#id))),
            Step::Loop { head, steps } => self.turns(*head, &steps[1..]),
        });
        codes.collect()
    }

    fn turns(&mut self, head: PieceId, rest: &[Step]) -> TokenStream {
        let turns = numbered("turns", head.0);
        let is_masked = !self.schedule.unmasked.contains(&head);
        let has_inner_loop = rest.iter().any(|step| matches!(step, Step::Loop { .. }));
        let (first, rest) = (self.piece(head, &code!(#turns.gangs())), self.steps(rest));
        let columns = self.slots.iter().map(|&id| slot(id));
        let columns = columns.chain(self.schedule.staged.iter().map(|&id| stage(id)));
        let begin = is_masked.then(|| {
            code! {
                if !#turns.begin(&__waiting, #has_inner_loop) {
                    break;
                }
                if #turns.pack(&__waiting, __block, &mut __swaps) {
                    __has_packed = true;
                    for (__a, __b) in __swaps.pairs() {
                        __waiting.swap(__a, __b);
                        __origins.swap(__a, __b);
                        #(#columns.swap(__a, __b);)*
                    }
                }
            }
        });
        let turn = code!(#begin #first #rest);
        let Some(shared) = &self.plan[head].shared else {
            return code! {
                let mut #turns = __lanes::Turns::new(#head, ::core::option::Option::None);
                loop { #turn }
            };
        };

        // Its header is evaluated only if some lane has reached it, and with that lane's variables.
        let (header, exit, check, item) =
            (&shared.header, shared.exit, shared.item_is_copy, numbered("item", head.0));
        let ties = &shared.ties;
        let locals = shared.reads.iter().filter(|&&id| self.plan[id].kind == Kind::Local);
        let (slots, held): (Vec<_>, Vec<_>) = locals.map(|&id| (slot(id), id.held())).unzip();
        let (reads, tie) =
            (self.restore(head, &shared.reads), holes::tie(check, &code!(&raw const #item)));
        let lane =
            if is_masked { code!(__waiting.first(#head)) } else { code!(__block.lanes().next()) };
        let start = start_of(shared.keyword, header, header);
        let redirect = is_masked.then(|| code!(__waiting.redirect(#head, #exit);));
        code! {
            if let ::core::option::Option::Some(__lane) = #lane {
                #(let #held = #slots.load(__lane);)*
                #reads
                #ties
                let __items = #start;
                let mut #turns = __lanes::Turns::new(#head, ::core::iter::Iterator::size_hint(&__items).1);
                for #item in __items {
                    #tie
                    let #item = __lanes::Shared::new(#item);
                    #turn
                }
                #redirect
            }
        }
    }
}
