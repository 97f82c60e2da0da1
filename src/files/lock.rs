//! The sole right to write a file, and replacing one at a stroke.
//!
//! The lock is on an empty file of its own. On Windows and SMB a lock on the file itself would keep out readers, its
//! owner among them, and anywhere it would stay behind on a file that has been replaced.

use crate::{Error, Result};
use same_file::Handle;
use std::{
    ffi::OsString,
    fs::{self, File, TryLockError},
    io::{self, BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
};

pub(crate) struct Lock {
    /// As the user named it.
    pub path: PathBuf,
    target: PathBuf,
    /// `None` on a file system that has no locks.
    held: Option<File>,
}

/// The file that a path leads to through any links, whether or not that is there yet.
pub(crate) fn target_of(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let links = std::iter::successors(Some(std::path::absolute(path)?), |link| {
        Some(link.with_file_name(link.read_link().ok()?))
    });
    let last = links.take(MOST_LINKS).last().unwrap_or_default();
    let (folder, name) = last.parent().zip(last.file_name()).ok_or(ErrorKind::IsADirectory)?;
    Ok(folder.canonicalize()?.join(name))
}

/// A hidden file beside the target. Its name is always the same, so what a kill leaves is found by the next writer.
fn beside(target: &Path, ending: &str) -> PathBuf {
    target.with_file_name(OsString::from_iter([".".as_ref(), target.file_name().unwrap_or_default(), ending.as_ref()]))
}

impl Lock {
    const LOCK: &str = ".floe-lock";
    const PART: &str = ".floe-part";

    /// Refuses a file that another holds.
    pub fn take(path: &Path) -> Result<Self> {
        Self::with(path, File::try_lock)
    }

    /// For a file that others hold only for a moment.
    pub fn wait(path: &Path) -> Result<Self> {
        Self::with(path, |file| file.lock().map_err(TryLockError::Error))
    }

    fn with(path: &Path, lock: impl Fn(&File) -> Result<(), TryLockError>) -> Result<Self> {
        let failed = Error::writing(path);
        let target = target_of(path).map_err(&failed)?;
        let name = beside(&target, Self::LOCK);
        let held = loop {
            let file = File::options().write(true).create(true).truncate(false).open(&name).map_err(&failed)?;
            match lock(&file) {
                Err(TryLockError::WouldBlock) => {
                    return Err(Error::Failed(format!("another process is writing {}", path.display())));
                }
                Err(TryLockError::Error(error)) if error.kind() == ErrorKind::Unsupported => break None,
                locked => locked.map_err(|error| failed(error.into()))?,
            }
            // The last holder may have removed it between the opening and the locking.
            if Handle::from_path(&name).ok() == Some(file.try_clone().and_then(Handle::from_file).map_err(&failed)?) {
                break Some(file);
            }
        };
        let _ = fs::remove_file(beside(&target, Self::PART));
        Ok(Self { path: path.into(), target, held })
    }

    /// For work that cannot do without.
    pub fn required(self) -> Result<Self> {
        self.held
            .is_some()
            .ok_or_else(|| Error::Failed(format!("{} is on a file system that has no locks", self.path.display())))?;
        Ok(self)
    }

    pub fn is_on(&self, target: &Path) -> bool {
        self.target == target
    }

    /// Replaces the file at a stroke, or not at all. A link to it and its permissions stay.
    pub fn replace(&self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let (part, failed) = (beside(&self.target, Self::PART), Error::writing(&self.path));
        let write = || {
            let file = File::create_new(&part).map_err(&failed)?;
            if let Ok(old) = self.target.metadata() {
                file.set_permissions(old.permissions()).map_err(&failed)?;
            }
            let mut output = BufWriter::with_capacity(1 << 16, file);
            fill(&mut output)?;
            let synced = output.into_inner().map_err(io::Error::from).and_then(|file| file.sync_all());
            synced.and_then(|()| fs::rename(&part, &self.target)).map_err(&failed)
        };
        write().inspect_err(|_| drop(fs::remove_file(&part)))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // An empty file that will not go is not worth an error.
        let _ = fs::remove_file(beside(&self.target, Self::LOCK));
    }
}
