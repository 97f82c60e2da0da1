//! An experiment's folder: whose it is, and where its files go.

use super::{
    Shard,
    plan::{Design, Manifest},
};
use crate::{Error, Result, text};
use atomic_write_file::AtomicWriteFile;
use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::PathBuf,
};

pub(super) const SWEEP: &str = "sweep.json";
pub(super) const TUNE: &str = "tune.json";
const WRITTEN: [&str; 9] =
    [SWEEP, TUNE, "runs.csv", "series.csv", "course.csv", "summary.csv", "report.html", "figures", "shards"];

pub(crate) struct Folder(pub PathBuf);

impl Folder {
    /// A name that only this experiment has, so that the same command finds it again.
    pub fn named_after(design: &Design) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(design).unwrap_or_default());
        Self(format!("{}-sweep-{:08x}", design.model(), hash >> 32).into())
    }

    pub(super) fn refusal(&self, why: impl Into<String>) -> Error {
        Error::invalid(why).in_file(&self.0, None)
    }

    /// Makes the folder, or refuses one whose files would be overwritten and are not of this kind of experiment.
    /// Nobody else can claim it until the returned file is dropped.
    pub(super) fn claim(&self, marker: &str) -> Result<File> {
        let foreign = || {
            let found = WRITTEN.into_iter().find(|name| self.0.join(name).symlink_metadata().is_ok());
            let found = found.filter(|_| !self.0.join(marker).exists());
            found.map_or(Ok(()), |name| {
                Err(self.refusal(format!("it holds `{name}`, which is not this command's: choose another --out")))
            })
        };
        foreign()?;
        let path = self.0.join(".lock");
        let lock = fs::create_dir_all(&self.0).and_then(|()| File::options().append(true).create(true).open(&path));
        let lock = lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(Error::writing(&self.0))?;
        foreign().map(|()| lock)
    }

    /// Takes part in the sweep that is there, if it is the same, and returns it. Only if `grows` are its runs raised.
    pub(super) fn join(&self, wanted: &Manifest, grows: bool) -> Result<Manifest> {
        let _lock = self.claim(SWEEP)?;
        if self.0.join(SWEEP).exists() {
            let kept = self.manifest()?;
            if let Some(difference) = difference("", &serde_json::json!(kept.design), &serde_json::json!(wanted.design))
            {
                return Err(
                    self.refusal(format!("it holds another experiment, in which {difference}: choose another --out"))
                );
            } else if kept.runs >= wanted.runs || !grows {
                return Ok(kept);
            }
        }
        self.clear_report()?;
        self.write(SWEEP, |file| Ok(writeln!(file, "{:#}", serde_json::json!(wanted))))?;
        Ok(wanted.clone())
    }

    /// Removes what would speak of other runs than the tables hold.
    pub(super) fn clear_report(&self) -> Result<()> {
        let paths = ["summary.csv", "report.html"].map(|name| self.0.join(name));
        paths
            .iter()
            .filter(|path| path.exists())
            .try_for_each(|path| fs::remove_file(path).map_err(Error::writing(path)))
    }

    pub(super) fn manifest(&self) -> Result<Manifest> {
        let path = self.0.join(SWEEP);
        if !path.exists() {
            return Err(self.refusal(format!("it holds no sweep: there is no `{SWEEP}`")));
        }
        let read = |bytes: Vec<u8>| {
            let value: serde_json::Value = serde_json::from_slice(&bytes).map_err(|error| error.to_string())?;
            if value["format"].as_u64() > Some(1) {
                return Err("it is in a newer format than this release reads".into());
            }
            let manifest: Manifest = serde_json::from_value(value).map_err(|error| error.to_string())?;
            manifest.check().map(|()| manifest)
        };
        read(fs::read(&path).map_err(Error::reading(&path))?)
            .map_err(|why: String| Error::Invalid(why).in_file(&path, None))
    }

    /// Replaces a file at a stroke, or not at all.
    pub(super) fn write(&self, name: &str, fill: impl FnOnce(&mut dyn Write) -> Result<io::Result<()>>) -> Result<()> {
        let path = self.0.join(name);
        let failed = Error::writing(&path);
        fs::create_dir_all(path.parent().unwrap_or(&self.0)).map_err(&failed)?;
        let mut file = BufWriter::with_capacity(1 << 16, AtomicWriteFile::open(&path).map_err(&failed)?);
        fill(&mut file)?.and_then(|()| file.into_inner()?.commit()).map_err(&failed)
    }

    /// For what can be made again from the tables, and so need not wait for the disk.
    pub(super) fn write_derived(&self, name: &str, text: &str) -> Result<()> {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.0))
            .and_then(|()| fs::write(&path, text))
            .map_err(Error::writing(&path))
    }

    /// Where a shard's runs go, and its series: all of them with `--series`, and otherwise a sample for the report.
    pub(super) fn tables(&self, design: &Design, shard: Shard) -> [PathBuf; 2] {
        ["runs", if design.series.is_some() { "series" } else { "course" }].map(|table| match shard {
            Shard::WHOLE => self.0.join(format!("{table}.csv")),
            _ => self.0.join("shards").join(format!("{table}-{}-of-{}.csv", shard.index + 1, shard.count)),
        })
    }
}

/// The first thing that differs, in words.
fn difference(name: &str, kept: &serde_json::Value, wanted: &serde_json::Value) -> Option<String> {
    match (kept.as_object(), wanted.as_object()) {
        _ if kept == wanted => None,
        (Some(old), Some(new)) => {
            old.keys().chain(new.keys()).find_map(|key| difference(key, &kept[key], &wanted[key]))
        }
        _ => {
            let [kept, wanted] = [kept, wanted]
                .map(|value| if value.is_null() { "not given".into() } else { text::shortened(&value.to_string()) });
            Some(format!("`{name}` is {kept}, and here it is {wanted}"))
        }
    }
}
