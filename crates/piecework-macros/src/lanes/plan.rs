//! A body after cutting: its pieces, its variables, and what rustc must be asked about their types.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident};
use syn::{Expr, Lifetime, Member, Pat};

#[derive(Default)]
pub(super) struct Plan {
    /// The body's own items, which every piece can see.
    pub(super) items: Vec<syn::Item>,
    pub(super) variables: Vec<Variable>,
    /// The first stands for the end of a call, and is empty.
    pub(super) pieces: Vec<Piece>,
    /// The order in which pieces run. Every jump goes forward in it, or to the head of a loop around it.
    pub(super) steps: Vec<Step>,
    pub(super) checks: Vec<Check>,
    pub(super) holes: Vec<Hole>,
}

macro_rules! ids {
    ($($id:ident in $field:ident: $entry:ty;)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) struct $id(pub(super) usize);

        impl std::ops::Index<$id> for Plan {
            type Output = $entry;

            fn index(&self, id: $id) -> &$entry {
                &self.$field[id.0]
            }
        }

        impl std::ops::IndexMut<$id> for Plan {
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                &mut self.$field[id.0]
            }
        }
    )*};
}

ids! {
    VariableId in variables: Variable;
    PieceId in pieces: Piece;
    CheckId in checks: Check;
}

pub(super) type Variables = BTreeSet<VariableId>;

pub(super) struct Variable {
    pub(super) name: Ident,
    pub(super) kind: Kind,
    pub(super) is_mut: bool,
    pub(super) loan: Loan,
    /// It is a reference to something that outlives the block.
    pub(super) is_lasting: bool,
    /// It has the same value in every lane, provided that these checks pass.
    pub(super) same_for_all: Option<Vec<CheckId>>,
    pub(super) is_reassigned: bool,
    pub(super) is_shadowed: bool,
    /// It is in scope at a cut, whether or not it is used afterwards.
    pub(super) spans_a_cut: bool,
    /// The body may compare the address that it holds with another.
    pub(super) exposure: Exposure,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A parameter that every call shares.
    Uniform,
    /// The element of the parameter at this position, and likewise the next two.
    Element {
        parameter: usize,
        is_mut: bool,
    },
    Index {
        parameter: usize,
    },
    Gather {
        parameter: usize,
    },
    /// Bound to the item of the shared loop with this head.
    Item {
        head: PieceId,
    },
    /// Declared at a level of the body that has cuts.
    Local,
    /// The value of an expression with a cut in it, on its way to the piece that follows.
    Value,
    /// Declared in a statement that has no cuts.
    Inner,
}

/// Whether a value may borrow from a local, which it could not take across a cut.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loan {
    No,
    /// Its type will tell.
    Maybe,
    Yes,
    /// It borrows a temporary, which a `let` keeps alive to the end of its block.
    OfTemporary,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exposure {
    None,
    /// It is passed on as a reference.
    Passed,
    /// It is passed to a call together with something that all calls share.
    PassedWithShared,
}

#[derive(Default)]
pub(super) struct Piece {
    /// A block that ends in a jump on every path.
    pub(super) code: TokenStream,
    /// The cut that made it.
    pub(super) site: Option<Site>,
    /// It uses a gather, so lanes run it one at a time, in order, after all other pieces.
    pub(super) is_ordered: bool,
    pub(super) mentions: Variables,
    pub(super) declares: Variables,
    /// Variables of the kind `Value` that it sets.
    pub(super) yields: Variables,
    pub(super) moves: Vec<Move>,
    /// Where it jumps to, in order and each once.
    pub(super) targets: Vec<PieceId>,
    /// The targets whose landings are within `code`. Those of the others go around it.
    pub(super) landings: Vec<PieceId>,
    /// The operations whose panics are put off.
    pub(super) guards: Vec<Span>,
    /// Tables that every lane indexes with the same value, and that value.
    pub(super) shared_lookups: Vec<(Expr, Expr)>,
    /// If it is the head of a loop whose iterator all lanes share.
    pub(super) shared: Option<SharedLoop>,
}

/// A use of a variable, or of a field of it, that moves it unless it is `Copy`.
pub(super) struct Move {
    pub(super) variable: VariableId,
    pub(super) fields: Vec<Member>,
    /// Most such uses only borrow, and a later use of the variable proves that, unless it is reassigned.
    pub(super) is_unlikely: bool,
}

pub(super) struct SharedLoop {
    pub(super) pattern: Pat,
    pub(super) keyword: Span,
    pub(super) header: Expr,
    /// Of the checks that the header is pure.
    pub(super) ties: TokenStream,
    pub(super) reads: Variables,
    pub(super) item_is_copy: CheckId,
    pub(super) exit: PieceId,
    /// Its header has no variables, so LLVM could unroll it.
    pub(super) is_constant: bool,
}

pub(super) enum Step {
    Piece(PieceId),
    /// The steps begin with the head.
    Loop {
        head: PieceId,
        steps: Vec<Step>,
    },
}

impl Step {
    pub(super) fn entry(&self) -> PieceId {
        let (Self::Piece(entry) | Self::Loop { head: entry, .. }) = self;
        *entry
    }
}

pub(super) struct Check {
    pub(super) question: Question,
    pub(super) span: Span,
    /// Whether anything depends on the answer. If not, it is not asked.
    pub(super) is_needed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    HasNoDestructor,
    IsCopy,
    IsOwned,
    IsPure,
}

/// Code that can be written only once the whole body has been cut.
pub(super) enum Hole {
    /// What follows a variable's declaration.
    Declared(VariableId),
    /// Saves what `from` holds and `to` needs. The first `moves` of `from` come before it.
    Saves { from: PieceId, to: PieceId, moves: usize },
    /// Ties a check, if it is needed, to this pointer.
    Tie(CheckId, TokenStream),
}

pub(super) const HOLE: &str = "__piecework_hole_";

impl Plan {
    pub(super) fn piece_ids(&self) -> impl DoubleEndedIterator<Item = PieceId> + use<> {
        (1..self.pieces.len()).map(PieceId)
    }

    pub(super) fn variable_ids(&self) -> impl Iterator<Item = VariableId> + use<> {
        (0..self.variables.len()).map(VariableId)
    }

    pub(super) fn check(&mut self, question: Question, span: Span) -> CheckId {
        self.checks.push(Check { question, span, is_needed: true });
        CheckId(self.checks.len() - 1)
    }

    /// A token that stands for `hole` in a piece's code.
    pub(super) fn hole(&mut self, hole: Hole) -> Ident {
        self.holes.push(hole);
        format_ident!("{HOLE}{}", self.holes.len() - 1)
    }

    /// Wraps `code`, of the piece `from`, in the block that a jump to `to` breaks out of. Variables are
    /// saved there and not at the jump, because by then the locals in between have been dropped.
    pub(super) fn landing(
        &mut self,
        from: PieceId,
        to: PieceId,
        code: &TokenStream,
    ) -> TokenStream {
        let (label, moves) = (to.label(), self[from].moves.len());
        let saves = self.hole(Hole::Saves { from, to, moves });
        code!({ #label: { #code }; #saves break '__piece #to })
    }
}

impl PieceId {
    pub(super) const END: Self = Self(0);
    pub(super) const FIRST: Self = Self(1);

    pub(super) fn label(self) -> Lifetime {
        Lifetime::new(&format!("'__to_{}", self.0), Span::mixed_site())
    }
}

impl ToTokens for PieceId {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        (self.0 as u32).to_tokens(tokens);
    }
}

impl ToTokens for CheckId {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        numbered("check", self.0).to_tokens(tokens);
    }
}

impl VariableId {
    /// Its value for the current lane.
    pub(super) fn held(self) -> Ident {
        numbered("held", self.0)
    }
}

pub(super) fn numbered(what: &str, number: usize) -> Ident {
    format_ident!("__{what}_{number}", span = Span::mixed_site())
}

/// An expression that is cut. Its address identifies it from one attempt to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Site(*const Expr);

impl Site {
    pub(super) fn of(expression: &Expr) -> Self {
        Self(expression)
    }
}

/// Why something stays scalar. The reason is the end of a name in the library's `lanes::remarks`.
#[derive(Clone, Copy)]
pub(super) struct Remark {
    pub(super) reason: &'static str,
    pub(super) span: Span,
}

/// The expressions that must be left whole.
#[derive(Default)]
pub(super) struct Refusals {
    sites: Vec<(Site, Option<Remark>)>,
    /// Why the whole body must be.
    pub(super) of_body: Option<Remark>,
}

impl Refusals {
    pub(super) fn len(&self) -> usize {
        self.sites.len()
    }

    pub(super) fn contains(&self, site: Site) -> bool {
        self.sites.iter().any(|(refused, _)| *refused == site)
    }

    pub(super) fn add(&mut self, site: Site, remark: Option<Remark>) {
        if !self.contains(site) {
            self.sites.push((site, remark));
        }
    }

    /// Refuses the innermost cut around something, if there is one.
    pub(super) fn add_around(&mut self, site: Option<Site>, remark: Remark) {
        match site {
            Some(site) => self.add(site, Some(remark)),
            None => self.of_body = Some(remark),
        }
    }

    pub(super) fn remarks(&self) -> Vec<Remark> {
        self.sites.iter().filter_map(|(_, remark)| *remark).collect()
    }
}
