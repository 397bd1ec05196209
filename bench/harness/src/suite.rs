//! One benchmark program: its command line, and the rows that it has measured.

use std::cell::RefCell;
use std::path::PathBuf;
use std::{env, fs, process, thread};

use lexopt::prelude::*;

use crate::Row;
use crate::effort::Effort;
use crate::outcome::{RowOutcome, SuiteOutcome};

const USAGE: &str = "\
Usage: SUITE [OPTIONS] [FILTER]...

Runs the rows whose names contain any FILTER, or all of them.

  --quick        take fewer samples
  --thorough     take four times as many, on a machine whose speed varies
  --long         add the rows that are too slow for the usual run
  --only SIDE    run only the sides whose names contain SIDE; repeatable
  --list         print the rows' names
  --save FILE    write the results for the `report` program

Every side gets PIECEWORK_WORKERS + 1 threads, or else one per CPU.";

/// How many threads every side may use, the caller included. Piecework's default pool has as many.
pub fn threads() -> usize {
    let workers = env::var("PIECEWORK_WORKERS").ok().and_then(|n| n.trim().parse::<usize>().ok());
    let cpus = thread::available_parallelism().map_or(1, usize::from);
    workers.map_or(cpus.max(2), |workers| workers + 1)
}

#[derive(Default)]
struct Options {
    filters: Vec<String>,
    sides: Vec<String>,
    effort: Effort,
    long: bool,
    list: bool,
    save: Option<PathBuf>,
}

impl Options {
    fn parse() -> Result<Self, lexopt::Error> {
        let mut options = Self::default();
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("quick") => options.effort = Effort::Quick,
                Long("thorough") => options.effort = Effort::Thorough,
                Long("long") => options.long = true,
                Long("list") => options.list = true,
                Long("only") => options.sides.push(parser.value()?.string()?),
                Long("save") => options.save = Some(parser.value()?.into()),
                Short('h') | Long("help") => {
                    println!("{USAGE}");
                    process::exit(0);
                }
                Value(filter) => options.filters.push(filter.string()?),
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(options)
    }
}

fn passes(name: &str, filters: &[String]) -> bool {
    let name = name.to_lowercase();
    filters.is_empty() || filters.iter().any(|filter| name.contains(&filter.to_lowercase()))
}

/// A titled group of rows, run by one program.
pub struct Suite {
    options: Options,
    outcome: RefCell<SuiteOutcome>,
}

impl Suite {
    /// Reads the command line, and exits with the usage if it is wrong.
    pub fn from_args(title: &str) -> Self {
        let options = Options::parse().unwrap_or_else(|error| {
            eprintln!("error: {error}\n\n{USAGE}");
            process::exit(2);
        });
        if cfg!(debug_assertions) && !options.list {
            eprintln!("warning: these figures are a debug build's; build with --release");
        }
        let outcome = SuiteOutcome {
            title: title.to_owned(),
            threads: threads(),
            effort: options.effort,
            notes: Vec::new(),
            rows: Vec::new(),
        };
        Self { options, outcome: RefCell::new(outcome) }
    }

    /// Starts a row, unless the command line leaves it out. Build its input afterwards.
    pub fn row(&self, name: &str) -> Option<Row<'_>> {
        if !passes(name, &self.options.filters) {
            return None;
        }
        if self.options.list {
            println!("{name}");
            return None;
        }
        Some(Row::new(self, name))
    }

    /// Whether `--long` was given.
    pub fn is_long(&self) -> bool {
        self.options.long
    }

    /// Adds a sentence under the suite's table, such as a C++ peer's version.
    pub fn note(&self, sentence: impl Into<String>) {
        self.outcome.borrow_mut().notes.push(sentence.into());
    }

    /// Saves the results if `--save` was given.
    pub fn finish(self) {
        let outcome = self.outcome.into_inner();
        match self.options.save {
            Some(path) => {
                let json = serde_json::to_string(&outcome).expect("outcomes are plain data");
                if let Err(error) = fs::write(&path, json) {
                    eprintln!("error: cannot write {}: {error}", path.display());
                    process::exit(1);
                }
            }
            None if outcome.rows.is_empty() && !self.options.list => {
                eprintln!("error: no row matches; --list prints their names");
                process::exit(2);
            }
            None => {}
        }
    }

    pub(crate) fn effort(&self) -> Effort {
        self.options.effort
    }

    pub(crate) fn wants_side(&self, name: &str) -> bool {
        passes(name, &self.options.sides)
    }

    pub(crate) fn add(&self, row: RowOutcome) {
        println!("{row}");
        self.outcome.borrow_mut().rows.push(row);
    }
}
