//! One program, open for questions. Each function is analysed when it is first asked about.

mod advice;
mod jobs;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use crate::inspect::analysis::{Analysis, Author, Reason, Returns};
use crate::inspect::binary::{Binary, FunctionId, Lines, Location, demangle};
use crate::inspect::catalog::{Catalog, Entry, Item, split_arguments};
use crate::inspect::isa::{Effect, Flow, Instruction};
use crate::inspect::sources::Sources;

pub use jobs::SCATTERS;

#[derive(Debug)]
pub struct Inspector {
    pub binary: Arc<Binary>,
    pub catalog: Arc<Catalog>,
    pub lines: Lines,
    pub sources: Sources,
    returns: Returns,
    analyses: RefCell<HashMap<FunctionId, Rc<Analysis>>>,
}

impl Inspector {
    /// `program` is the name of the crate whose functions are the user's own.
    pub fn new(binary: Binary, program: &str, root: &Path) -> Self {
        let catalog = Arc::new(Catalog::new(&binary, program));
        Self::of_shared(Arc::new(binary), catalog, root)
    }

    /// A way to open the same program on another thread.
    pub fn for_other_thread(&self) -> impl FnOnce() -> Self + Send + use<> {
        let (binary, catalog, root) =
            (self.binary.clone(), self.catalog.clone(), self.sources.root().to_owned());
        move || Self::of_shared(binary, catalog, &root)
    }

    fn of_shared(binary: Arc<Binary>, catalog: Arc<Catalog>, root: &Path) -> Self {
        let (lines, sources) = (Lines::open(&binary), Sources::new(root));
        Self {
            binary,
            catalog,
            lines,
            sources,
            returns: Returns::default(),
            analyses: RefCell::default(),
        }
    }

    pub fn analysis(&self, function: FunctionId) -> Rc<Analysis> {
        self.analyses
            .borrow_mut()
            .entry(function)
            .or_insert_with(|| self.analyse(function).into())
            .clone()
    }

    /// The same as [`Self::analysis`], but not remembered: for going through a whole program.
    pub fn analyse(&self, function: FunctionId) -> Analysis {
        Analysis::new(&self.binary, &self.lines, &self.returns, function)
    }

    /// Where the function is written. For a closure job that is the closure, not Piecework's entry.
    pub fn location(&self, function: FunctionId) -> Option<Location> {
        let analysis = self.analysis(function);
        let outermost = |instruction: &Instruction| {
            let stack = self.lines.stack(instruction.address).into_iter().rev();
            stack.filter(|location| location.line != 0).min_by_key(|location| location.origin)
        };
        let mut locations = analysis.graph.instructions.iter().filter_map(outermost);
        let first = locations.next()?;
        let closer = (first.origin != crate::inspect::binary::Origin::User)
            .then(|| locations.min_by_key(|location| location.origin));
        Some(closer.flatten().filter(|closer| closer.origin < first.origin).unwrap_or(first))
    }

    /// The user's line to point at for `reason`: its instruction's, or the loop's, or the function's.
    pub fn location_of(&self, reason: &Reason, function: FunctionId) -> Option<Location> {
        let analysis = self.analysis(function);
        let of_instruction = reason.at.and_then(|address| self.lines.user_location(address));
        let at_fault = analysis.hot_loop.filter(|_| !analysis.verdict.passes());
        let of_loop = at_fault.and_then(|hot| analysis.loops[hot].location.clone());
        [of_instruction, of_loop, self.location(function)]
            .into_iter()
            .flatten()
            .min_by_key(|location| location.origin)
    }

    /// The other jobs, or the other names of a function, that have the same code as `entry`.
    pub fn sharers<'a>(&'a self, item: &Item, entry: Entry) -> Vec<&'a str> {
        let mut names: Vec<&str> = if item.is_job() {
            let shares = |other: &Entry| {
                other.copy == entry.copy && self.is_same_code(entry.function, other.function)
            };
            self.catalog
                .jobs()
                .filter(|job| job.entries.iter().any(shares))
                .map(|job| &*job.name)
                .collect()
        } else {
            self.binary.functions[entry.function]
                .symbols
                .iter()
                .map(|symbol| &*symbol.name)
                .collect()
        };
        names.retain(|name| *name != item.name);
        names
    }

    fn is_same_code(&self, a: FunctionId, b: FunctionId) -> bool {
        if a == b || self.binary.functions[a].size() != self.binary.functions[b].size() {
            return a == b;
        }
        let bytes = |instruction: &Instruction| {
            &self.binary.bytes_at(instruction.address)[..instruction.length.into()]
        };
        // One address is encoded differently from different places.
        let names_address = |instruction: &Instruction| {
            instruction.flow != Flow::Next
                || instruction.memory.is_some_and(|memory| memory.constant_address().is_some())
                || matches!(
                    instruction.effect,
                    Effect::Constant(_) | Effect::Sum { base: None, index: None, .. }
                )
        };
        let meaning =
            |i: &Instruction| (i.flow, i.work, i.op, i.reads, i.writes, i.memory, i.effect);
        let (a, b) = (self.analysis(a), self.analysis(b));
        let mut pairs = a.graph.instructions.iter().zip(&b.graph.instructions);
        pairs.all(|(a, b)| bytes(a) == bytes(b) || (names_address(a) && meaning(a) == meaning(b)))
    }

    /// The functions whose name holds `filter` and that were inlined, each with those it was inlined into.
    pub fn inlined(&self, filter: &str) -> BTreeMap<String, BTreeSet<FunctionId>> {
        let filter = filter.to_lowercase();
        // Some name in std holds almost any word.
        let is_meant = |name: &str| match Author::of(name) {
            Author::User => name.to_lowercase().contains(&filter),
            _ => split_arguments(name).0.to_lowercase().ends_with(&format!("::{filter}")),
        };
        let mut matching = HashMap::<String, Option<String>>::new();
        let mut found = BTreeMap::<_, BTreeSet<_>>::new();
        for (host, function) in self.binary.functions.iter().enumerate() {
            for instruction in
                self.binary.arch.decode(self.binary.code(host), function.addresses.start)
            {
                self.lines.for_each_function(instruction.address, |mangled| {
                    if !matching.contains_key(mangled) {
                        let name = Some(demangle(mangled)).filter(|name| is_meant(name));
                        matching.insert(mangled.to_owned(), name);
                    }
                    if let Some(name) = &matching[mangled] {
                        found.entry(name.clone()).or_default().insert(host);
                    }
                });
            }
        }
        found
    }
}
