//! Writes the code that `cut` left holes for.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::ToTokens;

use super::Emitter;
use crate::lanes::plan::{
    CheckId, HOLE, Hole, Kind, Loan, PieceId, Question, VariableId, numbered,
};

/// Tells rustc which type a check is about. The code is unreachable, so `pointer` may point to a value
/// that has been moved, and borrows nothing.
pub(super) fn tie(check: CheckId, pointer: &TokenStream) -> TokenStream {
    code!(if false { loop {} #check.tie(#pointer); })
}

impl Emitter<'_> {
    pub(super) fn fill_holes(&mut self, code: TokenStream) -> TokenStream {
        let mut filled = TokenStream::new();
        for token in code {
            match token {
                TokenTree::Group(group) if group.delimiter() != proc_macro2::Delimiter::None => {
                    let mut new = Group::new(group.delimiter(), self.fill_holes(group.stream()));
                    new.set_span(group.span());
                    new.to_tokens(&mut filled);
                }
                TokenTree::Ident(name) => match name.to_string().strip_prefix(HOLE).map(str::parse)
                {
                    Some(Ok(number)) => filled.extend(self.filling(number)),
                    _ => name.to_tokens(&mut filled),
                },
                other => other.to_tokens(&mut filled),
            }
        }
        filled
    }

    fn filling(&mut self, number: usize) -> TokenStream {
        match self.plan.holes[number] {
            Hole::Tie(check, ref pointer) if self.plan[check].is_needed => tie(check, pointer),
            Hole::Tie(..) => TokenStream::new(),
            Hole::Declared(id) => {
                let (name, accessor) = (self.plan[id].name.clone(), self.accessor(id));
                let has_no_destructor = self.plan[id].spans_a_cut.then(|| {
                    let check = self.plan.check(Question::HasNoDestructor, name.span());
                    tie(check, &code!(&raw const #name))
                });
                code!(#accessor #has_no_destructor)
            }
            Hole::Saves { from, to, moves } => {
                let saved = self.liveness.saved(&self.plan, from, to);
                saved.into_iter().map(|id| self.save(id, from, moves)).collect()
            }
        }
    }

    /// A variable may have to be saved where another hides it. A declarative macro still sees it there.
    pub(super) fn accessor(&self, id: VariableId) -> Option<TokenStream> {
        let (name, accessor) = (&self.plan[id].name, numbered("variable", id.0));
        let is_needed = self.plan[id].is_shadowed && self.plan[id].kind == Kind::Local;
        is_needed.then(|| code!(macro_rules! #accessor { () => { #name } }))
    }

    /// Saves a variable, after the first `moves` of the piece `from`.
    fn save(&mut self, id: VariableId, from: PieceId, moves: usize) -> TokenStream {
        let (variable, held) = (&self.plan[id], id.held());
        let (name, accessor, span) =
            (&variable.name, numbered("variable", id.0), variable.name.span());
        let place = if variable.is_shadowed { code!(#accessor!()) } else { code!(#name) };

        let mut questions = Vec::new();
        if variable.loan == Loan::Maybe {
            questions.push((Question::IsOwned, "owned".to_owned(), TokenStream::new()));
        }
        for moved in self.plan[from].moves[..moves].iter().filter(|moved| moved.variable == id) {
            let fields = &moved.fields;
            let path = code!(#(.#fields)*);
            let is_new = questions.iter().all(|(_, key, _)| *key != path.to_string());
            if is_new && (!moved.is_unlikely || variable.is_reassigned) {
                questions.push((Question::IsCopy, path.to_string(), path));
            }
        }
        let permits = questions.into_iter().map(|(question, key, path)| {
            self.permit((id, key), question, span, &code!(&raw const #place #path))
        });
        let permits: TokenStream = permits.collect();
        code!(#permits #held.set(#place);)
    }

    /// Makes what follows unreachable unless the answer to `question` is yes.
    fn permit(
        &mut self,
        key: (VariableId, String),
        question: Question,
        span: Span,
        pointer: &TokenStream,
    ) -> TokenStream {
        if let Some((_, check)) = self.asked.iter().find(|(known, _)| *known == key) {
            return code!(#check.permit(););
        }
        let check = self.plan.check(question, span);
        self.asked.push((key, check));
        let tie = tie(check, pointer);
        code!(#tie #check.permit();)
    }
}
