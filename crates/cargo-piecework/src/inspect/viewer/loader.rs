//! Listings for the viewer. Those that take long are made on other threads.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crate::inspect::binary::FunctionId;
use crate::inspect::catalog::CopyId;
use crate::inspect::inspector::Inspector;
use crate::inspect::listing::{Listing, Options, Tone, View};
use crate::inspect::llvm::{Compiler, Dump, NEEDS_CARGO};

/// What a pane shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Item { item: usize, copy: Option<CopyId>, view: View },
    Program,
}

/// A result that another thread is working on, or has delivered.
#[derive(Debug)]
struct Task<T> {
    thread: Option<JoinHandle<Result<T, String>>>,
    outcome: Option<Result<T, String>>,
}

impl<T: Send + 'static> Task<T> {
    fn start(work: impl FnOnce() -> Result<T, String> + Send + 'static) -> Self {
        Self { thread: Some(thread::spawn(work)), outcome: None }
    }

    /// Whether the result has come in just now.
    fn collect(&mut self) -> bool {
        let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) else { return false };
        self.outcome =
            Some(thread.join().unwrap_or_else(|_| {
                Err("the inspector failed on this; please report it".to_owned())
            }));
        true
    }
}

#[derive(Debug)]
pub struct Loader<'a> {
    inspector: &'a Inspector,
    compiler: Option<Compiler>,
    programs: Vec<(Options, Task<Arc<Listing>>)>,
    dumps: HashMap<usize, Task<HashMap<FunctionId, Dump>>>,
}

impl<'a> Loader<'a> {
    pub fn new(inspector: &'a Inspector, compiler: Option<Compiler>) -> Self {
        Self { inspector, compiler, programs: Vec::new(), dumps: HashMap::new() }
    }

    pub fn is_busy(&self) -> bool {
        self.programs.iter().any(|(_, task)| task.thread.is_some())
            || self.dumps.values().any(|task| task.thread.is_some())
    }

    /// Whether any result has come in since the last call.
    pub fn collect(&mut self) -> bool {
        let programs = self.programs.iter_mut().map(|(_, task)| task.collect());
        programs.chain(self.dumps.values_mut().map(Task::collect)).filter(|&is_new| is_new).count()
            > 0
    }

    /// The listing, or else one that says what is being waited for.
    pub fn load(
        &mut self,
        subject: Subject,
        options: Options,
    ) -> Result<Arc<Listing>, Arc<Listing>> {
        let arch = self.inspector.binary.arch;
        let message = |tone, text: &str| Arc::new(Listing::message(arch, tone, text));
        let (outcome, waiting) = match subject {
            Subject::Program => (self.program(options), "reading the whole program…"),
            Subject::Item { item, copy, view } => {
                (self.item(item, copy, view, options), "compiling once more for LLVM's output…")
            }
        };
        match outcome {
            Some(outcome) => Ok(outcome.unwrap_or_else(|error| message(Tone::Bad, &error))),
            None => Err(message(Tone::Faint, waiting)),
        }
    }

    fn program(&mut self, options: Options) -> Option<Result<Arc<Listing>, String>> {
        if let Some((_, task)) = self.programs.iter().find(|(known, _)| *known == options) {
            return task.outcome.clone();
        }
        // A listing of the whole program is large, so one with other options is not kept.
        self.programs.retain(|(_, task)| task.thread.is_some());
        let open = self.inspector.for_other_thread();
        self.programs.push((
            options,
            Task::start(move || Ok(Arc::new(Listing::of_program(&open(), options)))),
        ));
        None
    }

    fn item(
        &mut self,
        index: usize,
        copy: Option<CopyId>,
        view: View,
        options: Options,
    ) -> Option<Result<Arc<Listing>, String>> {
        let inspector = self.inspector;
        let item = &inspector.catalog.items[index];
        let entry = item.entry(copy);
        if view == View::Asm {
            return Some(Ok(Arc::new(Listing::of_entry(inspector, item, entry, options))));
        }
        let Some(compiler) = &self.compiler else { return Some(Err(NEEDS_CARGO.to_owned())) };
        // One build at a time. The pane asks again when the running one is done.
        if !self.dumps.contains_key(&index) && self.dumps.values().all(|task| task.thread.is_none())
        {
            let (compiler, binary, functions) =
                (compiler.clone(), inspector.binary.clone(), item.functions());
            let work =
                move || compiler.dump(&binary, &functions).map_err(|error| format!("{error:#}"));
            self.dumps.insert(index, Task::start(work));
        }
        let dumps = self.dumps.get(&index)?.outcome.as_ref()?.as_ref().map_err(String::clone);
        Some(dumps.map(|dumps| {
            let nothing = Dump::default();
            Arc::new(Listing::of_dump(
                inspector,
                item,
                entry,
                dumps.get(&entry.function).unwrap_or(&nothing),
                view,
            ))
        }))
    }
}
