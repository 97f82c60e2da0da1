//! Opening a command's output files: all of them or none, and nothing changed until all are known to be good.

use super::tables::Table;
use crate::{
    Error, Result,
    files::{Kind, Lock, check_save_target, target_of},
    table,
};
use same_file::Handle;
use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

/// What a file is written as. Each overwrites only its own kind.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Output {
    Save,
    Recording,
    Series,
    Actors,
    Links,
    Lives,
    Layer,
    Plot,
    Animation,
    Player,
}

impl Output {
    fn flag(self) -> &'static str {
        ["--save", "--record", "--series", "--actors", "--links", "--lives", "--layer", "--plot", "--gif", "--html"]
            [self as usize]
    }

    fn name(self) -> &'static str {
        [
            "a save",
            "a recording",
            "a series",
            "a table of actors",
            "a table of links",
            "a table of lives",
            "a layer",
            "a chart",
            "an animation",
            "a page that plays a recording",
        ][self as usize]
    }

    fn of(start: &[u8]) -> Option<Self> {
        match (Kind::of(start), Table::of(start)) {
            (Some(Kind::Save), _) => Some(Self::Save),
            (Some(Kind::Recording), _) => Some(Self::Recording),
            (_, Some(Table::Series)) => Some(Self::Series),
            (_, Some(Table::Actors)) => Some(Self::Actors),
            (_, Some(Table::Links)) => Some(Self::Links),
            _ if start.starts_with(crate::scenario::WRITTEN_LAYER.as_bytes()) => Some(Self::Layer),
            _ if start.starts_with(super::Lives::COLUMNS.join(",").as_bytes()) => Some(Self::Lives),
            _ if start.starts_with(b"<!doctype html>\n<!-- Floe's player -->") => Some(Self::Player),
            _ if start.starts_with(b"<svg width=") => Some(Self::Plot),
            _ => start.starts_with(b"GIF89a").then_some(Self::Animation),
        }
    }

    fn check_target(self, path: &Path) -> Result<()> {
        let mut start = Vec::new();
        File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).map_err(Error::reading(path))?;
        match Self::of(&start) {
            found if start.trim_ascii().is_empty() || found == Some(self) => Ok(()),
            found => Err(Error::Invalid(format!(
                "{} {} would overwrite {}: choose another name, or remove the file",
                self.flag(),
                path.display(),
                found.map_or_else(|| format!("what is not {}", self.name()), |found| found.name().into())
            ))),
        }
    }
}

/// The files that a command reads and will write. Dropped before [`Targets::commit`], it leaves no trace.
#[derive(Default)]
pub(crate) struct Targets {
    /// Each with its flag, or other role.
    known: Vec<(Handle, &'static str)>,
    locks: Vec<(Lock, Output)>,
    /// The plain files among the outputs, each with the bytes that are to stay.
    opened: Vec<(File, PathBuf, Output, u64)>,
    created: Vec<PathBuf>,
}

impl Targets {
    /// For outputs that must keep clear of these inputs, and of standard output where that is a file.
    pub fn apart_from<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        let mut targets = Self::default();
        inputs.into_iter().for_each(|path| targets.protect(path));
        targets.known.extend(Handle::stdout().ok().map(|handle| (handle, "standard output")));
        targets
    }

    /// Keeps all later outputs clear of an input, where that is a plain file.
    pub fn protect(&mut self, path: &Path) {
        let handle = path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        self.known.extend(handle.map(|handle| (handle, "an input")));
    }

    /// Takes the place of a save, which is written later and at a stroke.
    pub fn reserve_save(&mut self, path: &Path) -> Result<()> {
        check_save_target(path)?;
        self.lock(Output::Save, path)
    }

    /// Opens a file, or a pipe or a device, which needs no care.
    pub fn open(&mut self, output: Output, path: &Path) -> Result<File> {
        let (existed, failed) = (path.exists(), Error::writing(path));
        let open = || File::options().write(true).create(true).truncate(false).open(path).map_err(&failed);
        if existed && !path.is_file() {
            return open();
        } else if output == Output::Recording {
            Kind::Recording.check_target(path)?;
        }
        self.lock(output, path)?;
        let file = open()?;
        if !existed {
            self.created.push(path.canonicalize().map_err(&failed)?);
        }
        self.opened.push((file.try_clone().map_err(&failed)?, path.into(), output, 0));
        Ok(file)
    }

    fn lock(&mut self, output: Output, path: &Path) -> Result<()> {
        let (handle, target) = (Handle::from_path(path).ok(), target_of(path).map_err(Error::writing(path))?);
        let known = self.known.iter().find(|(known, _)| Some(known) == handle.as_ref()).map(|(_, role)| *role);
        if let Some(role) = known.or_else(|| Some(self.locks.iter().find(|(lock, _)| lock.is_on(&target))?.1.flag())) {
            return Err(Error::Invalid(format!("{} {} is the same file as {role}", output.flag(), path.display())));
        }
        self.known.extend(handle.map(|handle| (handle, output.flag())));
        self.locks.push((Lock::take(path)?, output));
        Ok(())
    }

    /// Refuses to overwrite a file of another kind.
    pub fn check_kinds(&self) -> Result<()> {
        self.opened.iter().try_for_each(|(_, path, output, _)| output.check_target(path))
    }

    /// Says how many of an output's first bytes are to stay.
    pub fn keep(&mut self, output: Output, bytes: u64) {
        self.opened.iter_mut().filter(|opened| opened.2 == output).for_each(|opened| opened.3 = bytes);
    }

    /// All input has proved good, so the files are emptied for writing. They are the caller's while it holds the locks.
    pub fn commit(mut self) -> Result<Vec<(Lock, Output)>> {
        self.check_kinds()?;
        self.created.clear();
        for (file, path, output, bytes) in &mut self.opened {
            let cut = match output {
                Output::Series | Output::Actors | Output::Links | Output::Lives => table::cut_after(file, path, *bytes),
                _ => file.set_len(*bytes).and_then(|()| std::io::Seek::seek(file, std::io::SeekFrom::End(0))).map(drop),
            };
            cut.map_err(Error::writing(path))?;
        }
        Ok(std::mem::take(&mut self.locks))
    }
}

impl Drop for Targets {
    fn drop(&mut self) {
        for path in &self.created {
            // An empty file that will not go is not worth a second error.
            let _ = fs::remove_file(path);
        }
    }
}
