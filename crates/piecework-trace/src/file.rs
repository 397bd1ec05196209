//! Claims a file for one recorder, and replaces a file all at once or not at all.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicU32, Ordering};

/// Writes a draft beside `path`, and renames it to `path` once `write` has succeeded.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    if is_stream(path)? {
        return write(&mut File::create(path)?);
    }
    // Following links keeps them, and keeps the draft on the file system of the real file.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (draft, mut file) = Draft::beside(&path)?;
    write(&mut file)?;
    drop(file);
    fs::rename(&draft.0, path)
}

/// Where one recorder writes.
pub(crate) struct Claim {
    pub(crate) path: PathBuf,
    /// Keeps other recorders away for as long as it is open. A pipe or a device has none.
    pub(crate) locked: Option<io::Result<File>>,
}

/// Finds a path that [`replace`] can write, and that no other recorder has. If `wanted` is
/// `trace.json` and taken, that is `trace.1.json` or the first such name that is free.
pub(crate) fn claim(wanted: &Path) -> io::Result<Claim> {
    let mut path = wanted.to_owned();
    if is_stream(wanted)? {
        return Ok(Claim { path, locked: None });
    }
    Draft::beside(wanted)?;
    let mut options = File::options();
    options.read(true).write(true).create(true);
    let mut number = 0;
    loop {
        match options.open(&path).map(|file| (file.try_lock(), file)) {
            // To record there would overwrite the trace that the other name keeps.
            Ok((Ok(()), file)) if has_other_names(&file) => {
                fs::remove_file(fs::canonicalize(&path)?)?;
                continue;
            }
            Ok((Ok(()), file)) => return Ok(Claim { path, locked: Some(Ok(file)) }),
            Ok((Err(TryLockError::WouldBlock), _)) => {}
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Ok((Err(TryLockError::Error(error)), _)) | Err(error) => {
                return Ok(Claim { path, locked: Some(Err(error)) });
            }
        }
        number += 1;
        let extension = wanted.extension().unwrap_or_default();
        path = wanted.with_extension(number.to_string()).with_added_extension(extension);
        options.create_new(true);
    }
}

#[cfg(unix)]
fn has_other_names(file: &File) -> bool {
    file.metadata().is_ok_and(|found| std::os::unix::fs::MetadataExt::nlink(&found) > 1)
}

/// Without a journal, a file is only ever replaced.
#[cfg(not(unix))]
fn has_other_names(_: &File) -> bool {
    false
}

/// Keeps other recorders from the file at `path` until the process ends.
pub(crate) fn keep(path: &Path) {
    if path.is_file()
        && let Ok(file) = File::open(path)
        && file.try_lock_shared().is_ok()
    {
        std::mem::forget(file);
    }
}

/// Whether `path` is a pipe or a device, which a rename would destroy.
fn is_stream(path: &Path) -> io::Result<bool> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) => Ok(!found.is_file()),
        Err(_) => Ok(false),
    }
}

/// A file that is removed on drop, unless it has been renamed by then.
struct Draft(PathBuf);

impl Draft {
    fn beside(path: &Path) -> io::Result<(Self, File)> {
        static DRAFTS: AtomicU32 = AtomicU32::new(0);
        loop {
            let mut name = path.as_os_str().to_owned();
            name.push(format!(".{}-{}.tmp", process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed)));
            match File::create_new(&name) {
                // A process that had the same id crashed here.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                created => return created.map(|file| (Self(name.into()), file)),
            }
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn the_old_file_stays_until_the_new_one_is_whole() {
        let folder = std::env::temp_dir().join(format!("piecework-replace-{}", process::id()));
        fs::create_dir_all(&folder).unwrap();
        let path = folder.join("trace.json");
        fs::write(&path, "old").unwrap();

        let failed = replace(&path, |out| {
            out.write_all(b"half")?;
            out.flush()?;
            assert_eq!(fs::read(&path)?, b"old", "a crash here must find the old file");
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(failed.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read(&path).unwrap(), b"old");

        replace(&path, |out| out.write_all(b"new")).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1, "a draft was left behind");
        fs::remove_dir_all(folder).unwrap();
    }
}
