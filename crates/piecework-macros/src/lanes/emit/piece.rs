//! Writes one piece inside its loop over lanes.

use proc_macro2::TokenStream;
use quote::quote_spanned;

use super::{Emitter, elements, slot, stage};
use crate::lanes::plan::{Kind, PieceId, VariableId, Variables, numbered};

impl Emitter<'_> {
    /// Runs the piece for the lanes that wait for it. They are in `gangs`.
    pub(super) fn piece(&mut self, id: PieceId, gangs: &TokenStream) -> TokenStream {
        let (loads, stores) = self.transfers(id);
        let (code, preloads, raise) = (self.code(id), self.preloads(id), self.raise(id));
        let is_masked = !self.schedule.unmasked.contains(&id);
        let origin = if is_masked && self.schedule.packs {
            code!(__origins.get(__lane))
        } else {
            code!(__lane)
        };
        let run = match (is_masked, self.plan[id].targets.len()) {
            (true, _) => code! {
                let __awaited = __waiting.get(__lane);
                let __next = if __awaited == #id { #code } else { __awaited };
                __waiting.set(__lane, __next);
            },
            (false, 0 | 1) => code!(#code;),
            (false, _) => code!(let __next = #code; __waiting.set(__lane, __next);),
        };
        let lane = code!({
            let __origin = #origin;
            let mut __fault = __lanes::Fault::NONE;
            #loads
            #run
            #stores
            __first_fault = __first_fault.or(__fault);
        });
        let lanes = if is_masked {
            code!(for __gang in #gangs { for __lane in __gang #lane })
        } else {
            code!(for __lane in __block.lanes() #lane)
        };
        code!({ let mut __first_fault = __lanes::Fault::NONE; #preloads #lanes #raise })
    }

    /// Runs the pieces that use gathers, call by call.
    pub(super) fn ordered_pieces(&mut self, origins: &TokenStream) -> Option<TokenStream> {
        let ordered: Vec<_> =
            self.plan.piece_ids().filter(|&id| self.plan[id].is_ordered).collect();
        let arms = ordered.iter().map(|&id| {
            let ((loads, _), code) = (self.transfers(id), self.code(id));
            code!(#id => { #loads #code; })
        });
        let arms: Vec<_> = arms.collect();
        let origin = if self.schedule.packs { code!(__origins.get(__lane)) } else { code!(__lane) };
        (!arms.is_empty()).then(|| {
            code! {
                for __lane in __waiting.in_order( #origins) {
                    let __origin = #origin;
                    match __waiting.get(__lane) { #(#arms)* _ => {} }
                }
            }
        })
    }

    /// The variables that the piece uses and does not declare.
    fn inputs(&self, id: PieceId) -> Variables {
        let piece = &self.plan[id];
        let mut inputs = piece.mentions.clone();
        inputs.retain(|input| {
            self.plan[*input].kind != Kind::Inner && !piece.declares.contains(input)
        });
        inputs
    }

    /// Whether the piece has a copy of an element, and not the element where it lies.
    fn has_copy(&self, piece: PieceId, id: VariableId) -> bool {
        let Kind::Element { is_mut, .. } = self.plan[id].kind else { return false };
        match piece {
            // What the first piece borrows from a shared element may cross a cut.
            PieceId::FIRST => is_mut,
            _ => !self.plan[piece].is_ordered && self.schedule.staged.contains(&id),
        }
    }

    /// What is loaded for each lane before the piece, and what is stored after it.
    fn transfers(&self, id: PieceId) -> (TokenStream, TokenStream) {
        let (piece, inputs) = (&self.plan[id], self.inputs(id));
        let mut outputs = piece.yields.clone();
        outputs
            .extend(piece.targets.iter().flat_map(|&to| self.liveness.saved(&self.plan, id, to)));

        let (mut loads, mut stores) = (TokenStream::new(), TokenStream::new());
        for &variable in inputs.union(&outputs) {
            let held = variable.held();
            let (is_stored, home) = match self.plan[variable].kind {
                Kind::Local | Kind::Value => (outputs.contains(&variable), slot(variable)),
                Kind::Element { is_mut, .. } if self.has_copy(id, variable) => {
                    (is_mut, stage(variable))
                }
                _ => continue,
            };
            if self.has_copy(id, variable) && !self.schedule.staged.contains(&variable) {
                let elements = elements(variable);
                loads.extend(
                    code!(let mut #held = #home.read(unsafe { __lane.within(#elements) });),
                );
                stores.extend(code!(unsafe { #home.write(__lane.within_mut(#elements), &#held) };));
            } else {
                loads.extend(code!(let mut #held = #home.load(__lane);));
                stores.extend(is_stored.then(|| code!(#home.store(__lane, &#held);)));
            }
        }
        (loads, stores)
    }

    /// An expression that runs the piece for one lane, and gives the piece that comes next.
    fn code(&mut self, id: PieceId) -> TokenStream {
        let inputs = self.inputs(id);
        let restore = self.restore(id, &inputs);
        let locals = inputs.into_iter().filter(|&input| self.plan[input].kind == Kind::Local);
        let accessors: TokenStream = locals.filter_map(|local| self.accessor(local)).collect();
        let piece = &mut self.plan[id];
        let (code, mut outer) = (std::mem::take(&mut piece.code), piece.targets.clone());
        outer.retain(|to| !piece.landings.contains(to));
        let code = outer.into_iter().fold(code, |code, to| self.plan.landing(id, to, &code));
        code!('__piece: { #restore #accessors #code })
    }

    /// Binds `variables` under the user's names, in the order of their declarations.
    pub(super) fn restore(&self, piece: PieceId, variables: &Variables) -> TokenStream {
        let mut last_head = None;
        let bindings = variables.iter().filter_map(|&id| {
            let (variable, held) = (&self.plan[id], id.held());
            let value = match variable.kind {
                Kind::Uniform | Kind::Inner => return None,
                Kind::Local | Kind::Value => code!(unsafe { #held.get() }),
                Kind::Item { head } => {
                    let (pattern, item) =
                        (&self.plan[head].shared.as_ref()?.pattern, numbered("item", head.0));
                    let is_new = last_head.replace(head) != Some(head);
                    return is_new.then(|| code!(let #pattern = unsafe { #item.get() };));
                }
                Kind::Element { is_mut, .. } => {
                    let (stage, elements) = (stage(id), elements(id));
                    match (self.has_copy(piece, id), is_mut) {
                        (true, true) => {
                            code!(unsafe { #stage.lend_mut(&mut #held, #elements, __origin) })
                        }
                        (true, false) => code!(unsafe { #stage.lend(&#held, #elements, __origin) }),
                        (false, true) => code!(unsafe { __origin.within_mut(#elements) }),
                        (false, false) => code!(unsafe { __origin.within(#elements) }),
                    }
                }
                Kind::Index { parameter } | Kind::Gather { parameter } => {
                    self.calls.parameters[parameter].argument(&code!(__first + __origin.index()))
                }
            };
            let (name, mutability) = (&variable.name, variable.is_mut.then(|| code!(mut)));
            Some(code!(let #mutability #name = #value;))
        });
        bindings.collect()
    }

    /// Loads what all lanes read from shared loops' items, and from tables at their counters.
    fn preloads(&self, id: PieceId) -> TokenStream {
        let mut items = self.inputs(id);
        items.retain(|&input| matches!(self.plan[input].kind, Kind::Item { .. }));
        let (restore, names) =
            (self.restore(id, &items), items.iter().map(|&item| &self.plan[item].name));
        let (tables, indexes): (Vec<_>, Vec<_>) =
            self.plan[id].shared_lookups.iter().cloned().unzip();
        code!({
            #restore
            #((&&__lanes::tables::Probe(&#names)).preload();)*
            #((&&__lanes::tables::Probe(&#tables)).preload_entry(&(#indexes));)*
        })
    }

    /// Raises the panic of the first lane that had a fault, from the line where it had it.
    fn raise(&self, id: PieceId) -> Option<TokenStream> {
        let guards = &self.plan[id].guards;
        let arms = guards.iter().zip(0_u16..).map(|(&span, site)| {
            let panic = code!(__panic);
            let raise = quote_spanned!(span=> (#panic).raise());
            code!(#site => #raise,)
        });
        (!guards.is_empty()).then(|| {
            code! {
                if let ::core::option::Option::Some(__site) = __first_fault.site() {
                    let __panic = unsafe { __faults.panic(__first_fault) };
                    match __site { #(#arms)* _ => __panic.raise() }
                }
            }
        })
    }
}
