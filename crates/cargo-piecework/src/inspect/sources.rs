//! The user's source files. One that cannot be read has no lines, and nothing else suffers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::inspect::binary::{Location, Origin};

#[derive(Debug)]
pub struct Sources {
    root: PathBuf,
    files: RefCell<HashMap<Arc<str>, Vec<String>>>,
}

impl Sources {
    /// Paths are shown, and looked for, relative to `root`.
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), files: RefCell::default() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The line's text as it is in the file, without its ending.
    pub fn line(&self, location: &Location) -> Option<String> {
        let mut files = self.files.borrow_mut();
        let lines = files.entry(location.file.clone()).or_insert_with(|| self.read(&location.file));
        lines.get(location.line.checked_sub(1)? as usize).cloned()
    }

    /// The file's path, as short as it can be and still be recognised.
    pub fn path<'a>(&self, location: &'a Location) -> &'a str {
        let file = &*location.file;
        if location.origin == Origin::StandardLibrary {
            return file.find("library").map_or(file, |start| &file[start..]);
        }
        Path::new(file).strip_prefix(&self.root).ok().and_then(Path::to_str).unwrap_or(file)
    }

    /// `path:line`.
    pub fn place(&self, location: &Location) -> String {
        format!("{}:{}", self.path(location), location.line)
    }

    /// Whether the file was changed after `program` was written.
    pub fn is_newer_than(&self, location: &Location, program: &Path) -> bool {
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        modified(&self.root.join(&*location.file))
            .zip(modified(program))
            .is_some_and(|(source, built)| source > built)
    }

    fn read(&self, file: &str) -> Vec<String> {
        // Line tables can name anything, and reading a device or a pipe might never end.
        let path = Some(self.root.join(file)).filter(|path| path.is_file());
        let bytes = path.and_then(|path| fs::read(path).ok()).unwrap_or_default();
        String::from_utf8_lossy(&bytes)
            .trim_start_matches('\u{feff}')
            .lines()
            .map(String::from)
            .collect()
    }
}
