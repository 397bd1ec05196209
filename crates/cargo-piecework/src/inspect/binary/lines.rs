//! Which source line, through which inlined calls, an instruction came from.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::Binary;

/// Whose a source file is. The least is the one that a user wants to see.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Origin {
    User,
    Dependency,
    StandardLibrary,
}

impl Origin {
    fn of(path: &str) -> Self {
        let path = path.replace('\\', "/");
        let holds = |parts: &[&str]| parts.iter().any(|part| path.contains(part));
        if path.starts_with("/rustc/") || holds(&["/rust/library/", "/rust/deps/"]) {
            Self::StandardLibrary
        } else if holds(&["/registry/src/", "/git/checkouts/", "/vendor/"])
            || holds(&["crates/piecework/src/", "crates/piecework-"])
        {
            Self::Dependency
        } else {
            Self::User
        }
    }
}

/// A place in a source file. The line or the column is 0 where the compiler did not keep it.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Location {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
    pub origin: Origin,
}

enum Tables {
    Dwarf(Box<addr2line::Loader>),
    Pdb { context: Box<pdb_addr2line::Context<'static, 'static>>, base: u64 },
    Missing,
}

/// One level of an inline stack, as the tables have it.
struct Frame<'a> {
    function: Option<&'a str>,
    file: Option<&'a str>,
    line: Option<u32>,
    column: Option<u32>,
}

/// A program's line tables, parsed as they are needed. Each thread opens its own.
pub struct Lines {
    tables: Tables,
    origins: RefCell<HashMap<Arc<str>, Origin>>,
}

impl Lines {
    /// Tables that are absent or damaged know of no lines.
    pub fn open(binary: &Binary) -> Self {
        let tables = match &binary.pdb {
            Some(pdb) => {
                pdb.lines().ok().map(|lines| Tables::Pdb { context: lines.into(), base: pdb.base })
            }
            None => {
                addr2line::Loader::new(&binary.path).ok().map(|loader| Tables::Dwarf(loader.into()))
            }
        };
        Self { tables: tables.unwrap_or(Tables::Missing), origins: RefCell::default() }
    }

    /// The instruction's own location, then that of each call it was inlined through.
    pub fn stack(&self, address: u64) -> Vec<Location> {
        let mut stack = Vec::new();
        self.for_each_frame(address, |Frame { file, line, column, .. }| {
            stack.extend(file.map(|file| {
                let (file, origin) = self.intern(file);
                Location { file, origin, line: line.unwrap_or(0), column: column.unwrap_or(0) }
            }));
        });
        stack
    }

    /// The innermost location that is the user's, or failing that a dependency's, or else any.
    pub fn user_location(&self, address: u64) -> Option<Location> {
        let closest = self.stack(address).into_iter().min_by_key(|location| location.origin);
        closest.filter(|location| location.line != 0)
    }

    /// Visits the mangled names in the instruction's inline stack, from the innermost.
    pub fn for_each_function(&self, address: u64, mut visit: impl FnMut(&str)) {
        self.for_each_frame(address, |frame| frame.function.into_iter().for_each(&mut visit));
    }

    /// Whether the instruction was inlined from, or through, a function with `word` in its path.
    pub fn is_within(&self, address: u64, word: &str) -> bool {
        let mut is_within = false;
        self.for_each_function(address, |mangled| is_within |= mangled.contains(word));
        is_within
    }

    /// The same for a file that is not the user's, and has one of `parts` in its path.
    pub fn is_from_library(&self, address: u64, parts: &[&str]) -> bool {
        self.stack(address).iter().filter(|frame| frame.origin != Origin::User).any(|frame| {
            let path = frame.file.replace('\\', "/");
            parts.iter().any(|part| path.contains(part))
        })
    }

    fn for_each_frame(&self, address: u64, mut visit: impl FnMut(Frame)) {
        match &self.tables {
            Tables::Dwarf(loader) => {
                let Ok(mut frames) = loader.find_frames(address) else { return };
                while let Ok(Some(addr2line::Frame { function, location, .. })) = frames.next() {
                    let function = function.as_ref().and_then(|function| function.raw_name().ok());
                    let (file, line, column) =
                        location.map_or_else(Default::default, |at| (at.file, at.line, at.column));
                    visit(Frame { function: function.as_deref(), file, line, column });
                }
            }
            Tables::Pdb { context, base } => {
                let Ok(Some(found)) = context.find_frames(address.wrapping_sub(*base) as u32)
                else {
                    return;
                };
                for pdb_addr2line::Frame { function, file, line } in found.frames {
                    visit(Frame {
                        function: function.as_deref(),
                        file: file.as_deref(),
                        line,
                        column: None,
                    });
                }
            }
            Tables::Missing => {}
        }
    }

    fn intern(&self, path: &str) -> (Arc<str>, Origin) {
        let mut origins = self.origins.borrow_mut();
        if let Some((path, &origin)) = origins.get_key_value(path) {
            return (path.clone(), origin);
        }
        let (path, origin) = (Arc::<str>::from(path), Origin::of(path));
        origins.insert(path.clone(), origin);
        (path, origin)
    }
}

impl fmt::Debug for Lines {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Lines").finish_non_exhaustive()
    }
}
