//! A snapshot in a file.

use super::{Fault, Kind, read_record, read_up_to, write_record};
use crate::{AnySimulation, Error, Result, Snapshot};
use atomic_write_file::AtomicWriteFile;
use std::{io::Read, path::Path};

impl AnySimulation {
    /// Writes the whole run, dice included, to a file. An earlier save there is replaced at a stroke or not at all,
    /// and any other file is refused.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.snapshot()?.write(path.as_ref())
    }
}

impl Snapshot {
    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        let mut file = open(path)?;
        let written = Kind::Save.write_start(&mut file).and_then(|()| write_record(&mut file, &self.0));
        written.and_then(|()| file.commit()).map_err(Error::writing(path))
    }
}

/// Says why no save could be written here, and writes nothing.
pub(crate) fn check_save_target(path: &Path) -> Result<()> {
    open(path)?.discard().map_err(Error::writing(path))
}

fn open(path: &Path) -> Result<AtomicWriteFile> {
    if path.exists() && !path.is_file() {
        return Err(Error::invalid("a save needs a plain file").in_file(path, None));
    }
    Kind::Save.check_target(path)?;
    // The file that a link leads to is replaced, not the link.
    AtomicWriteFile::open(path.canonicalize().unwrap_or_else(|_| path.into())).map_err(Error::writing(path))
}

pub(crate) fn read_save(path: &Path, mut input: impl Read) -> Result<Snapshot> {
    let mut read = || {
        Kind::Save.read_start(&mut input)?;
        let contents = read_record(&mut input)?;
        match read_up_to(&mut input, 1)?.is_empty() {
            true => Ok(Snapshot(contents)),
            false => Err(Fault::Other("it has been altered: there is more after its end".into())),
        }
    };
    read().map_err(Fault::at(path))
}
