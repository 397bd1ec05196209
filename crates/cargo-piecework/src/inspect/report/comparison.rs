//! What has changed between two builds, each known by its JSON report.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use super::json::{self, Report};
use crate::inspect::catalog::{CopyId, Level};
use crate::text::{counted, table};

const FORMAT: &str = "piecework-inspection-comparison";
const VERSION: u32 = 1;
const HOW_TO_SAVE: &str = "save one with `cargo piecework list --format json > OLD.json`";

/// As much of a report as is compared.
#[derive(Debug, Deserialize)]
pub struct Build {
    program: String,
    items: Vec<Item>,
}

#[derive(Debug, Deserialize)]
struct Item {
    name: String,
    kind: String,
    levels: Vec<Entry>,
}

#[derive(Debug, Deserialize)]
struct Entry {
    level: Option<Level>,
    #[serde(default)]
    has_lanes: bool,
    size: u64,
    verdict: Verdict,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
struct Verdict {
    kind: String,
    bits: Option<u32>,
    lanes: Option<u8>,
    element: Option<String>,
}

impl Item {
    fn is_job(&self) -> bool {
        self.kind != "function"
    }
}

impl Build {
    /// Takes UTF-8, or any encoding that a byte-order mark names.
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: Option<String>,
            version: Option<u32>,
        }

        let mut bytes = Vec::new();
        let file = File::open(path)?;
        DecodeReaderBytesBuilder::new().strip_bom(true).build(file).read_to_end(&mut bytes)?;
        let text = &*String::from_utf8_lossy(&bytes);
        ensure!(!text.trim().is_empty(), "the file is empty; {HOW_TO_SAVE}");
        let unreadable = || format!("it is not a whole report in JSON; {HOW_TO_SAVE}");
        let Header { format, version } = serde_json::from_str(text).with_context(unreadable)?;
        ensure!(
            format.is_some_and(|format| format == json::FORMAT),
            "it is not a report of the inspector; {HOW_TO_SAVE}"
        );
        ensure!(
            version <= Some(json::VERSION),
            "a later `cargo piecework` wrote it; update this one"
        );
        serde_json::from_str(text).with_context(unreadable)
    }

    pub fn of(report: &Report) -> Result<Self> {
        Ok(serde_json::from_value(serde_json::to_value(report)?)?)
    }

    pub fn has_functions(&self) -> bool {
        !self.items.iter().all(Item::is_job)
    }

    /// `test` gets an item's name, and whether it is a job.
    pub fn retain(&mut self, test: impl Fn(&str, bool) -> bool) {
        self.items.retain(|item| test(&item.name, item.is_job()));
    }

    /// Several programs, or crates, may each have an item of one name. Those are told apart by order.
    fn into_codes(self) -> BTreeMap<(String, usize), Codes> {
        let mut seen = HashMap::new();
        let entry = |Entry { level, has_lanes, size, verdict }| {
            ((level, has_lanes), Code { size, verdict })
        };
        let item = |Item { name, levels, .. }| {
            let namesakes = seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(0);
            ((name, *namesakes), levels.into_iter().map(entry).collect())
        };
        self.items.into_iter().map(item).collect()
    }
}

/// An item's code at each level, without lanes and with.
type Codes = BTreeMap<(Option<Level>, bool), Code>;

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Code {
    size: u64,
    verdict: Verdict,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    format: &'static str,
    version: u32,
    old_program: String,
    new_program: String,
    unchanged: usize,
    items: Vec<Difference>,
}

#[derive(Debug, Serialize)]
struct Difference {
    name: String,
    change: Change,
    /// Only those that differ.
    levels: Vec<Pair>,
}

/// In the order in which a reviewer wants to see them.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
enum Change {
    Verdict,
    Size,
    New,
    Gone,
}

#[derive(Debug, Serialize)]
struct Pair {
    level: Option<Level>,
    has_lanes: bool,
    old: Option<Code>,
    new: Option<Code>,
}

impl Comparison {
    pub fn new(old: Build, new: Build) -> Self {
        let (old_program, new_program) = (old.program.clone(), new.program.clone());
        let (old, new) = (old.into_codes(), new.into_codes());
        let all: BTreeSet<_> = old.keys().chain(new.keys()).collect();
        let mut items: Vec<_> = all
            .iter()
            .filter_map(|key| Difference::of(&key.0, old.get(key), new.get(key)))
            .collect();
        items.sort_by_key(|item| item.change);
        let unchanged = all.len() - items.len();
        Self { format: FORMAT, version: VERSION, old_program, new_program, unchanged, items }
    }

    /// A table with a row for each copy that differs, and then the counts.
    pub fn lines(&self) -> Vec<String> {
        if self.items.is_empty() {
            return vec![format!("no change in {}", counted(self.unchanged, "job"))];
        }
        let header = ["job", "level", "old", "new", "change"].map(String::from).to_vec();
        let rows = self.items.iter().flat_map(|item| {
            item.levels.iter().enumerate().map(|(index, pair)| {
                let copy = pair.level.map(|level| CopyId { level, has_lanes: pair.has_lanes });
                let cell = |code: &Option<Code>| code.as_ref().map_or("-".into(), Code::brief);
                vec![
                    if index == 0 { item.name.clone() } else { String::new() },
                    copy.map_or("-".into(), |copy| copy.to_string()),
                    cell(&pair.old),
                    cell(&pair.new),
                    pair.summary(),
                ]
            })
        });
        let mut lines = table(&[header].into_iter().chain(rows).collect::<Vec<_>>());
        let [verdict, size, new, gone] = [Change::Verdict, Change::Size, Change::New, Change::Gone]
            .map(|change| self.items.iter().filter(|item| item.change == change).count());
        lines.push(format!(
            "\n{verdict} changed in verdict, {size} in size alone, {new} new, {gone} gone, {} unchanged",
            self.unchanged
        ));
        lines
    }
}

impl Difference {
    fn of(name: &str, old: Option<&Codes>, new: Option<&Codes>) -> Option<Self> {
        let copies: BTreeSet<_> = old.into_iter().chain(new).flat_map(Codes::keys).collect();
        let pair = |copy @ &(level, has_lanes)| {
            let [old, new] = [old, new].map(|codes| codes?.get(copy).cloned());
            (old != new).then_some(Pair { level, has_lanes, old, new })
        };
        let levels: Vec<_> = copies.into_iter().filter_map(pair).collect();
        let change = match (old, new) {
            (None, _) => Change::New,
            (_, None) => Change::Gone,
            _ if levels.iter().all(Pair::has_one_verdict) => Change::Size,
            _ => Change::Verdict,
        };
        (!levels.is_empty()).then(|| Self { name: name.to_owned(), change, levels })
    }
}

impl Pair {
    fn has_one_verdict(&self) -> bool {
        self.old.as_ref().map(|it| &it.verdict) == self.new.as_ref().map(|it| &it.verdict)
    }

    fn summary(&self) -> String {
        let (old, new) = match (&self.old, &self.new) {
            (Some(old), Some(new)) => (old, new),
            (None, _) => return "new".to_owned(),
            (_, None) => return "gone".to_owned(),
        };
        match (old.passes(), new.passes()) {
            (true, false) => "no longer vectorised".to_owned(),
            (false, true) => "now vectorised".to_owned(),
            _ if self.has_one_verdict() => {
                format!("{:+} B", i128::from(new.size) - i128::from(old.size))
            }
            _ => "another verdict".to_owned(),
        }
    }
}

impl Code {
    fn passes(&self) -> bool {
        matches!(&*self.verdict.kind, "vectorized" | "replaced")
    }

    fn brief(&self) -> String {
        let Verdict { kind, bits, lanes, element } = &self.verdict;
        let verdict = match (&**kind, lanes.zip(element.as_ref()), bits) {
            ("vectorized", Some((lanes, element)), _) => format!("{lanes} × {element}"),
            ("vectorized", None, Some(bits)) => format!("{bits} bits"),
            _ => kind.replace('-', " "),
        };
        format!("{verdict}, {} B", self.size)
    }
}
