//! A snapshot in a file.

use super::{Fault, Kind, Lock, read_record, read_up_to, write_record};
use crate::{AnySimulation, Error, Result, Snapshot};
use floe_components::memory::Memory;
use std::{io::Read, path::Path};

impl AnySimulation {
    /// Writes the whole run, dice included, to a file. An earlier save there is replaced at a stroke or not at all,
    /// and any other file is refused.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.snapshot()?.save(path.as_ref())
    }
}

impl Snapshot {
    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        check_save_target(path)?;
        self.write(&Lock::take(path)?)
    }

    pub(crate) fn write(&self, lock: &Lock) -> Result<()> {
        lock.replace(|file| {
            Kind::Save.write_start(file).and_then(|()| write_record(file, &self.0)).map_err(Error::writing(&lock.path))
        })
    }
}

/// Refuses a place that holds anything but a save.
pub(crate) fn check_save_target(path: &Path) -> Result<()> {
    if path.exists() && !path.is_file() {
        return Err(Error::invalid("a save needs a plain file").in_file(path, None));
    }
    Kind::Save.check_target(path)
}

pub(crate) fn read_save(path: &Path, mut input: impl Read) -> Result<Snapshot> {
    // Its bytes, and what they are read into.
    (Memory::growing(3) * path.metadata().map_or(0, |file| file.len()))
        .check(|| format!("reading {}", path.display()))?;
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
