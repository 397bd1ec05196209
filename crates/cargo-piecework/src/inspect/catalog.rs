//! The jobs and functions of a program, read from its symbols.

use std::collections::HashMap;
use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::inspect::binary::{Binary, FunctionId};

/// An entry is named `{ENTRY}{level}{LANES}{MARK}`, inside its job. A method's stands beside the
/// job, and its name goes on with `{OF}{job}`.
const ENTRY: &str = "::__piecework_entry_";
const LANES: &str = "_lanes";
const OF: &str = "_of_";
const MARK: &str = "_expect_vectorized";
const CLOSURE_ENTRY: &str = "::__piecework_closure_entry";

/// A set of CPU features that a job is compiled for.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize, ValueEnum)]
pub enum Level {
    #[serde(rename = "baseline")]
    Baseline,
    #[serde(rename = "x86-64-v3")]
    #[value(name = "x86-64-v3", alias = "v3")]
    V3,
    #[serde(rename = "x86-64-v4")]
    #[value(name = "x86-64-v4", alias = "v4")]
    V4,
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.to_possible_value().expect("no level is skipped").get_name())
    }
}

/// One of the copies of a job's loop. The greater is the wider.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct CopyId {
    pub level: Level,
    pub has_lanes: bool,
}

impl CopyId {
    /// What is shown unless the user chooses: most x86-64 CPUs run v3.
    pub const USUAL: Self = Self { level: Level::V3, has_lanes: true };

    pub fn all() -> impl Iterator<Item = Self> {
        let levels = Level::value_variants().iter();
        levels.flat_map(|&level| [false, true].map(|has_lanes| Self { level, has_lanes }))
    }
}

impl fmt::Display for CopyId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.level, if self.has_lanes { " with lanes" } else { "" })
    }
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Job,
    Closure,
    Function,
}

/// An item's code, in one copy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    /// None for a function that is not a job.
    pub copy: Option<CopyId>,
    pub function: FunctionId,
}

impl Entry {
    pub fn level(self) -> Option<Level> {
        self.copy.map(|copy| copy.level)
    }

    pub fn has_lanes(self) -> bool {
        self.copy.is_some_and(|copy| copy.has_lanes)
    }
}

/// One specialisation of a job, or one name of a function.
#[derive(Debug)]
pub struct Item {
    /// With its generic arguments.
    pub name: String,
    pub kind: Kind,
    pub expects_vectorized: bool,
    /// From the narrowest copy up; never empty.
    pub entries: Vec<Entry>,
}

impl Item {
    /// The entry for `copy`, or the widest one below it.
    pub fn entry(&self, copy: Option<CopyId>) -> Entry {
        let ceiling = copy.unwrap_or(CopyId::USUAL);
        let fits = |entry: &&Entry| {
            entry.copy <= Some(ceiling) && (ceiling.has_lanes || !entry.has_lanes())
        };
        *self.entries.iter().rfind(fits).unwrap_or(&self.entries[0])
    }

    pub fn has_lanes(&self) -> bool {
        self.entries.iter().any(|entry| entry.has_lanes())
    }

    pub fn functions(&self) -> Vec<FunctionId> {
        self.entries.iter().map(|entry| entry.function).collect()
    }

    pub fn is_job(&self) -> bool {
        self.kind != Kind::Function
    }
}

/// Jobs first, then the program's own functions, then those of its libraries; each part by name.
#[derive(Debug)]
pub struct Catalog {
    pub items: Vec<Item>,
    own_crate: String,
}

impl Catalog {
    pub fn new(binary: &Binary, program: &str) -> Self {
        let mut items: Vec<Item> = Vec::new();
        let mut jobs = HashMap::<String, Vec<usize>>::new();
        for (function, code) in binary.functions.iter().enumerate() {
            for symbol in &code.symbols {
                let item = Item::from_symbol(&symbol.name, function);
                if item.kind == Kind::Job {
                    // Two crates may each have compiled one specialisation. Both stay in view.
                    let namesakes = jobs.entry(item.name.clone()).or_default();
                    let lacks_copy = |other: &&usize| {
                        items[**other].entries.iter().all(|it| it.copy != item.entries[0].copy)
                    };
                    if let Some(&other) = namesakes.iter().find(lacks_copy) {
                        items[other].entries.extend(item.entries);
                        items[other].entries.sort_by_key(|entry| entry.copy);
                        continue;
                    }
                    namesakes.push(items.len());
                }
                items.push(item);
            }
        }
        let own_crate = format!("{}::", program.replace('-', "_"));
        let part = |item: &Item| (item.kind, !is_in(&own_crate, item));
        items.sort_by(|a, b| (part(a), &a.name).cmp(&(part(b), &b.name)));
        Self { items, own_crate }
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().take_while(|item| item.is_job())
    }

    /// The index of the first item that has `function` as an entry.
    pub fn item_of(&self, function: FunctionId) -> Option<usize> {
        self.items
            .iter()
            .position(|item| item.entries.iter().any(|entry| entry.function == function))
    }

    /// What a user means by `filter`: items whose path ends with it, or else contains it in any case;
    /// and of those the jobs, if there are any. Without a filter, the jobs or the program's own functions.
    pub fn select(&self, filter: Option<&str>) -> Vec<&Item> {
        let mut items = self.containing(filter.unwrap_or_default());
        match filter {
            Some(filter) => {
                prefer(&mut items, |item| {
                    item.is_job() || !self.jobs().any(|job| is_named(job, filter))
                });
                prefer(&mut items, |item| is_named(item, filter));
                prefer(&mut items, Item::is_job);
            }
            None => {
                prefer(&mut items, Item::is_job);
                prefer(&mut items, |item| item.is_job() || is_in(&self.own_crate, item));
            }
        }
        items
    }

    /// Every item whose name holds `filter`, in any case.
    pub fn containing(&self, filter: &str) -> Vec<&Item> {
        self.items.iter().filter(|item| holds(&item.name, filter)).collect()
    }
}

/// Whether `name`, as it is or as a user would write it, holds `filter` in any case.
pub fn holds(name: &str, filter: &str) -> bool {
    let filter = filter.replace("r#", "").to_lowercase();
    let holds = |name: &str| name.to_lowercase().contains(&filter);
    holds(name) || as_written(name).is_some_and(|written| holds(&written))
}

fn prefer(items: &mut Vec<&Item>, test: impl Fn(&Item) -> bool) {
    if items.iter().any(|item| test(item)) {
        items.retain(|item| test(item));
    }
}

fn is_in(own_crate: &str, item: &Item) -> bool {
    item.name.trim_start_matches('<').starts_with(own_crate)
}

fn is_named(item: &Item, filter: &str) -> bool {
    let (filter, written) = (filter.replace("r#", ""), as_written(&item.name));
    let names = [Some(&*item.name), written.as_deref()].into_iter().flatten();
    names.flat_map(|name| [name, split_arguments(name).0]).any(|name| {
        name.strip_suffix(&filter).is_some_and(|before| before.is_empty() || before.ends_with("::"))
    })
}

impl Item {
    fn from_symbol(symbol: &str, function: FunctionId) -> Self {
        let item = |name, kind, copy, expects_vectorized| Self {
            name,
            kind,
            expects_vectorized,
            entries: vec![Entry { copy, function }],
        };
        let (path, arguments) = split_arguments(symbol);
        if path.ends_with(CLOSURE_ENTRY) {
            let name = arguments.map_or("{closure}", first_argument);
            return item(name.to_owned(), Kind::Closure, CopyId::all().next(), false);
        }
        let Some((job, copy, is_marked)) = read_entry(path) else {
            return item(symbol.to_owned(), Kind::Function, None, false);
        };
        let name = arguments.map_or_else(|| job.clone(), |arguments| format!("{job}<{arguments}>"));
        item(name, Kind::Job, Some(copy), is_marked)
    }
}

pub fn is_laned_entry(symbol: &str) -> bool {
    read_entry(split_arguments(symbol).0).is_some_and(|(_, copy, _)| copy.has_lanes)
}

/// The job whose entry this is, the copy, and whether the job is marked `expect_vectorized`.
fn read_entry(path: &str) -> Option<(String, CopyId, bool)> {
    let (parent, name) = path.rsplit_once(ENTRY)?;
    let (job, name) = match name.split_once(OF) {
        Some((name, method)) if method.chars().all(|c| c == '_' || c.is_alphanumeric()) => {
            (format!("{parent}::{method}"), name)
        }
        _ => (parent.to_owned(), name),
    };
    let (unmarked, is_marked) = name.strip_suffix(MARK).map_or((name, false), |it| (it, true));
    let copy = CopyId::all().find(|copy| {
        let level = copy.level.to_string().replace('-', "_");
        unmarked.strip_prefix(&level) == Some(if copy.has_lanes { LANES } else { "" })
    })?;
    Some((job, copy, is_marked))
}

/// `name` as a user would write it: `game::World::step` for `<game::World<f32>>::step`.
fn as_written(name: &str) -> Option<String> {
    let mut depth = 0;
    let closes = |&(_, change): &(usize, i32)| {
        depth += change;
        depth == 0
    };
    let (end, _) = brackets(name).find(closes).filter(|_| name.starts_with('<'))?;
    let owner = name[1..end].split(" as ").next()?;
    Some(format!("{}{}", split_arguments(owner).0, &name[end + 1..]))
}

/// Each character's offset, and by how much it deepens the nesting of brackets.
pub fn brackets(text: &str) -> impl DoubleEndedIterator<Item = (usize, i32)> {
    text.char_indices().map(move |(at, character)| match character {
        '<' | '(' | '[' => (at, 1),
        '>' if text[..at].ends_with('-') => (at, 0),
        '>' | ')' | ']' => (at, -1),
        _ => (at, 0),
    })
}

/// Splits `path::<A, B>`, or a PDB's `path<A,B>`, into the path and the arguments.
pub fn split_arguments(name: &str) -> (&str, Option<&str>) {
    let mut depth = 0;
    let closes = |&(_, change): &(usize, i32)| {
        depth += change;
        depth == 0
    };
    match brackets(name).rev().find(closes) {
        Some((open, _)) if name.ends_with('>') && name[open..].starts_with('<') => {
            (name[..open].trim_end_matches("::"), Some(name[open + 1..name.len() - 1].trim_end()))
        }
        _ => (name, None),
    }
}

fn first_argument(arguments: &str) -> &str {
    let mut depth = 0;
    let separates = |&(at, change): &(usize, i32)| {
        depth += change;
        depth == 0 && arguments[at..].starts_with(',')
    };
    brackets(arguments).find(separates).map_or(arguments, |(comma, _)| &arguments[..comma])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(symbol: &str) -> (String, Kind, Option<Level>, bool) {
        let item = Item::from_symbol(symbol, 0);
        (item.name, item.kind, item.entries[0].level(), item.expects_vectorized)
    }

    #[test]
    fn an_entry_names_its_job_level_and_arguments() {
        assert_eq!(
            read(
                "a::blend::__piecework_entry_x86_64_v3_expect_vectorized::<fn(u8) -> b::C<u8>, 3>"
            ),
            ("a::blend<fn(u8) -> b::C<u8>, 3>".into(), Kind::Job, Some(Level::V3), true)
        );
        assert_eq!(
            read("a::blend::__piecework_entry_baseline<b::C<u8> >"),
            ("a::blend<b::C<u8>>".into(), Kind::Job, Some(Level::Baseline), false)
        );
        assert_eq!(
            read(
                "piecework::job::__piecework_closure_entry::<a::f<(u8, u8), 1>::{closure#0}, (&u8, &u8)>"
            ),
            ("a::f<(u8, u8), 1>::{closure#0}".into(), Kind::Closure, Some(Level::Baseline), false)
        );
    }

    #[test]
    fn a_method_is_named_by_its_entry_and_found_as_it_is_written() {
        let symbol = "<a::Grid<f32>>::__piecework_entry_x86_64_v4_lanes_of_sum_of_lanes::<3>";
        let item = Item::from_symbol(symbol, 0);
        assert_eq!(item.name, "<a::Grid<f32>>::sum_of_lanes<3>");
        assert_eq!(item.entries[0].copy, Some(CopyId { level: Level::V4, has_lanes: true }));
        for filter in ["Grid::sum_of_lanes", "a::Grid::r#sum_of_lanes<3>", "sum_of_lanes"] {
            assert!(is_named(&item, filter), "{filter}");
        }
        assert!(!is_named(&item, "rid::sum_of_lanes"));
    }

    #[test]
    fn a_symbol_that_only_mentions_an_entry_is_no_job() {
        for symbol in [
            "a::f::__piecework_entry_baseline::{closure#0}",
            "core::ptr::drop_in_place::<a::f::__piecework_entry_baseline>",
            "<a::f::__piecework_entry_baseline as core::ops::FnOnce<()>>::call_once",
            "<a::B>::__piecework_entry_baseline_of_f::{closure#0}",
            "operator>",
        ] {
            assert_eq!(read(symbol), (symbol.into(), Kind::Function, None, false));
        }
    }
}
