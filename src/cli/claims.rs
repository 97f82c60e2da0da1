//! Opening a command's output files: all of them or none, and nothing truncated until all are known to be good.

use crate::{
    Error, Result,
    files::{Kind, check_save_target},
};
use same_file::Handle;
use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

/// The files that a command reads and will write. Dropped before [`Claims::keep`], it leaves no trace.
#[derive(Default)]
pub(super) struct Claims {
    /// Each with the flag, or other role, that claimed it.
    claimed: Vec<(Handle, String)>,
    opened: Vec<(File, PathBuf)>,
    created: Vec<PathBuf>,
    /// Made only to tell whether another output is the same file.
    placeholders: Vec<PathBuf>,
}

impl Claims {
    /// For outputs that must keep clear of these inputs, and of standard output where that is a file.
    pub fn apart_from<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        let mut outputs = Self::default();
        inputs.into_iter().for_each(|path| outputs.protect(path));
        outputs.claimed.extend(Handle::stdout().ok().map(|handle| (handle, "standard output".into())));
        outputs
    }

    /// Opens the file of a flag that was given, to be emptied by [`Claims::keep`].
    pub fn open<'a>(&mut self, flag: &str, path: &'a Option<PathBuf>) -> Result<Option<(File, &'a Path)>> {
        let Some(path) = path else { return Ok(None) };
        let file = self.claim(flag, path)?;
        if let Some(kind) = Kind::at(path)?.flatten().filter(|_| flag != "--record") {
            return Err(Error::Invalid(format!("{flag} {} would overwrite a {}", path.display(), kind.name())));
        }
        self.opened.push((file.try_clone().map_err(Error::writing(path))?, path.into()));
        Ok(Some((file, path)))
    }

    /// Claims the place of a save, which is written later and at a stroke.
    pub fn reserve(&mut self, flag: &str, path: &Path) -> Result<()> {
        check_save_target(path)?;
        let created = self.created.len();
        self.claim(flag, path)?;
        self.placeholders.extend(self.created.drain(created..));
        Ok(())
    }

    /// Keeps all later outputs clear of an input, where that is a plain file.
    pub fn protect(&mut self, path: &Path) {
        let handle = path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        self.claimed.extend(handle.map(|handle| (handle, "an input".into())));
    }

    fn claim(&mut self, flag: &str, path: &Path) -> Result<File> {
        let (existed, failed) = (path.exists(), Error::writing(path));
        let file = File::options().write(true).create(true).truncate(false).open(path).map_err(&failed)?;
        if !existed {
            self.created.push(path.canonicalize().map_err(&failed)?);
        }
        if file.metadata().map_err(&failed)?.is_file() {
            let handle = file.try_clone().and_then(Handle::from_file).map_err(&failed)?;
            if let Some((_, role)) = self.claimed.iter().find(|(claimed, _)| *claimed == handle) {
                return Err(Error::Invalid(format!("{flag} {} is the same file as {role}", path.display())));
            }
            self.claimed.push((handle, flag.into()));
        }
        Ok(file)
    }

    /// All input has proved valid, so the files are emptied for writing.
    pub fn keep(mut self) -> Result<()> {
        self.created.clear();
        for (file, path) in &self.opened {
            let emptied = file.metadata().and_then(|about| if about.is_file() { file.set_len(0) } else { Ok(()) });
            emptied.map_err(Error::writing(path))?;
        }
        Ok(())
    }
}

impl Drop for Claims {
    fn drop(&mut self) {
        for path in self.created.iter().chain(&self.placeholders) {
            // An empty file that will not go is not worth a second error.
            let _ = fs::remove_file(path);
        }
    }
}
