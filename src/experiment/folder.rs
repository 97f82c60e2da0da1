//! An experiment's folder: whose it is, and where its files go.

use super::{
    Shard,
    manifest::{Design, FORMAT, Manifest},
};
use crate::{Error, Result, files::Lock, table::Writer, text};
use serde_json::{Value, json};
use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

pub(super) const SWEEP: &str = "sweep.json";
pub(super) const TUNE: &str = "tune.json";
pub(super) const CALIBRATION: &str = "calibration.json";
const WRITTEN: [&str; 14] = [
    SWEEP,
    TUNE,
    CALIBRATION,
    "actors.csv",
    "differences.csv",
    "indices.csv",
    "posterior.csv",
    "runs.csv",
    "series.csv",
    "course.csv",
    "summary.csv",
    "report.html",
    "figures",
    "shards",
];

pub(super) struct Folder(pub PathBuf);

impl Folder {
    pub(super) fn refusal(&self, why: impl Into<String>) -> Error {
        Error::invalid(why).in_file(&self.0, None)
    }

    /// Makes the folder, or refuses one whose files would be overwritten and are not of this kind of experiment. `lock`
    /// is taken on the marker.
    pub(super) fn claim(&self, marker: &str, lock: fn(&Path) -> Result<Lock>) -> Result<Lock> {
        let foreign = || {
            let found = WRITTEN.into_iter().find(|name| self.0.join(name).exists());
            found.filter(|_| !self.0.join(marker).exists()).map_or(Ok(()), |name| {
                Err(self.refusal(format!("it holds `{name}`, which is not this command's: choose another --out")))
            })
        };
        foreign()?;
        fs::create_dir_all(&self.0).map_err(Error::writing(&self.0))?;
        let lock = lock(&self.0.join(marker))?;
        foreign().map(|()| lock)
    }

    /// Refuses to put an experiment where another is.
    pub(super) fn expect_same(&self, kept: &Value, wanted: &Value) -> Result<()> {
        let refusal = |difference| {
            self.refusal(format!("it holds another experiment, in which {difference}: choose another --out"))
        };
        difference("", kept, wanted).map_or(Ok(()), |difference| Err(refusal(difference)))
    }

    /// Takes part in the sweep that is there, if it is the same, and returns it. Only if `grows` are its runs raised.
    pub(super) fn join(&self, wanted: &Manifest, grows: bool) -> Result<Manifest> {
        let lock = self.claim(SWEEP, Lock::wait)?;
        let mut wanted = wanted.clone();
        if lock.path.exists() {
            let kept = self.manifest()?;
            if kept.format < FORMAT {
                return Err(self.refusal(format!(
                    "Floe {} made this sweep, and its runs cannot be mixed with new ones: a seed now gives another run, and \
                     means now hold the final values of a run that ends early. `report` still reads it; for more runs, \
                     choose another --out",
                    text::shortened(&kept.version)
                )));
            }
            let kind = kept.design.kind();
            (kind == wanted.design.kind()).ok_or_else(|| {
                self.refusal(format!("it holds another kind of experiment ({kind}): choose another --out"))
            })?;
            self.expect_same(&json!(kept.design), &json!(wanted.design))?;
            if kept.runs >= wanted.runs && kept.chosen == wanted.chosen || !grows {
                return Ok(kept);
            }
            wanted.runs = wanted.runs.max(kept.runs);
        }
        self.clear_report()?;
        lock.replace(|file| writeln!(file, "{:#}", json!(wanted)).map_err(Error::writing(&lock.path)))?;
        Ok(wanted)
    }

    /// Removes what would speak of other runs than the tables hold. What a link leads to is emptied instead.
    fn clear_report(&self) -> Result<()> {
        let paths = ["summary.csv", "differences.csv", "indices.csv", "report.html"].map(|name| self.0.join(name));
        paths.iter().filter(|path| path.exists()).try_for_each(|path| {
            if path.is_symlink() { fs::write(path, "") } else { fs::remove_file(path) }.map_err(Error::writing(path))
        })
    }

    /// The sweep that is there, which nobody else can grow or report on while the lock is held.
    pub(super) fn locked_manifest(&self) -> Result<(Manifest, Lock)> {
        let path = self.0.join(SWEEP);
        path.exists().ok_or_else(|| match [TUNE, CALIBRATION].iter().any(|marker| self.0.join(marker).exists()) {
            true => self.refusal("a search writes its own report: open `report.html` there, or give its command again"),
            false if !self.0.exists() => self.refusal("there is no such folder"),
            false => self.refusal(format!("it holds no sweep: there is no `{SWEEP}`")),
        })?;
        let lock = Lock::wait(&path)?;
        Ok((self.manifest()?, lock))
    }

    fn manifest(&self) -> Result<Manifest> {
        let read = |value: Value| {
            if value["format"].as_u64() > Some(FORMAT.into()) {
                return Err("it is in a newer format than this release reads".into());
            }
            let manifest: Manifest = serde_json::from_value(value).map_err(|error| error.to_string())?;
            manifest.check().map(|()| manifest)
        };
        read(self.read_json(SWEEP)?).map_err(|why: String| Error::Invalid(why).in_file(&self.0.join(SWEEP), None))
    }

    pub(super) fn read_json(&self, name: &str) -> Result<Value> {
        let path = self.0.join(name);
        let bytes = fs::read(&path).map_err(Error::reading(&path))?;
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
            .map_err(|error| Error::Invalid(error.to_string()).in_file(&path, None))
    }

    /// For what can be made again from the tables, and so need not wait for the disk.
    pub(super) fn write_derived(&self, name: &str, text: &str) -> Result<()> {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.0))
            .and_then(|()| fs::write(&path, text))
            .map_err(Error::writing(&path))
    }

    /// Writes a table at a stroke.
    pub(super) fn write_table(
        &self,
        name: &str,
        header: impl IntoIterator<Item = impl AsRef<str>>,
        rows: impl FnOnce(&mut Writer<&mut dyn Write>) -> Result<()>,
    ) -> Result<()> {
        let path = self.0.join(name);
        Lock::take(&path)?.replace(|file| {
            let mut table = Writer::new(file as &mut dyn Write);
            table.header(header).map_err(Error::writing(&path))?;
            rows(&mut table).and_then(|()| table.flush().map_err(Error::writing(&path)))
        })
    }

    /// Where a shard's runs go; its series, which without `--series` are a sample for the report; and its actors.
    pub(super) fn tables(&self, design: &Design, shard: Shard) -> [PathBuf; 3] {
        ["runs", if design.series.is_some() { "series" } else { "course" }, "actors"].map(|table| match shard {
            Shard::WHOLE => self.0.join(format!("{table}.csv")),
            _ => self.0.join("shards").join(format!("{table}-{}-of-{}.csv", shard.index + 1, shard.count)),
        })
    }
}

/// A name that only one experiment has, so that the same command finds it again.
pub(super) fn default_name(model: &str, kind: &str, design: &impl serde::Serialize) -> PathBuf {
    let hash = xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(design).unwrap_or_default());
    format!("{model}-{kind}-{:08x}", hash >> 32).into()
}

/// The first thing that differs, in words.
fn difference(name: &str, kept: &Value, wanted: &Value) -> Option<String> {
    match (kept.as_object(), wanted.as_object()) {
        _ if kept == wanted => None,
        (Some(old), Some(new)) => {
            old.keys().chain(new.keys()).find_map(|key| difference(key, &kept[key], &wanted[key]))
        }
        _ if let Some((old, new)) = kept.as_array().zip(wanted.as_array())
            && old.len() == new.len()
            && old[0].is_object() =>
        {
            old.iter().zip(new).find_map(|(old, new)| difference(name, old, new))
        }
        _ => {
            let [kept, wanted] = [kept, wanted]
                .map(|value| if value.is_null() { "not given".into() } else { text::shortened(&value.to_string()) });
            Some(format!("`{name}` is {kept}, and here it is {wanted}"))
        }
    }
}
