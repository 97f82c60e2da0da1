//! Saves and recordings. Each is a signature, a version, and then records that carry their own checksums.

mod changes;
mod lock;
mod recording;
mod save;

pub(crate) use lock::{Lock, target_of};
pub(crate) use recording::Recorder;
pub use recording::Recording;
pub(crate) use save::{check_save_target, read_save};

use crate::{
    Error, Result,
    engine::{decode, encode},
};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};
use xxhash_rust::xxh3::xxh3_64;

/// With the home folder for a leading `~`, which a shell leaves alone in `--out=~/results`.
pub(crate) fn expand_home(path: &Path) -> PathBuf {
    path.strip_prefix("~").ok().zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

/// A kind of file that Floe writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Save,
    Recording,
}

/// Version 2 only adds to version 1.
const VERSION: u32 = 2;

impl Kind {
    fn signature(self) -> &'static [u8; 8] {
        match self {
            Self::Save => b"\x89FloeSav",
            Self::Recording => b"\x89FloeRec",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Save => "save",
            Self::Recording => "recording",
        }
    }

    /// The kind of a file that begins with these bytes, or that is cut short after them.
    pub fn of(start: &[u8]) -> Option<Self> {
        let start = &start[..start.len().min(8)];
        [Self::Save, Self::Recording].into_iter().find(|kind| !start.is_empty() && kind.signature().starts_with(start))
    }

    /// If a plain file with anything in it is there, its kind, if it has one.
    pub fn at(path: &Path) -> Result<Option<Option<Self>>> {
        let start = path.is_file().then(|| File::open(path).and_then(|mut file| read_up_to(&mut file, 8)));
        Ok(start
            .transpose()
            .map_err(Error::reading(path))?
            .filter(|start| !start.is_empty())
            .map(|start| Self::of(&start)))
    }

    /// Refuses to write over a file that holds anything else.
    pub fn check_target(self, path: &Path) -> Result<()> {
        if Self::at(path)?.is_none_or(|kind| kind == Some(self)) {
            return Ok(());
        }
        Err(Error::Invalid(format!("it is not a {}, so it is left as it is: choose another name", self.name()))
            .in_file(path, None))
    }

    fn write_start(self, output: &mut dyn Write) -> io::Result<()> {
        output.write_all(self.signature())?;
        output.write_all(&VERSION.to_le_bytes())
    }

    fn read_start(self, input: &mut impl Read) -> Result<(), Fault> {
        let start = read_up_to(input, 12)?;
        match (Self::of(&start), start.get(8..).and_then(|version| version.try_into().ok()).map(u32::from_le_bytes)) {
            (Some(kind), Some(_)) if kind != self => {
                Err(Fault::Other(format!("it is a {}, not a {}", kind.name(), self.name())))
            }
            (None, _) => Err(Fault::Other(format!("it is not a {}", self.name()))),
            (_, None) => Err(Fault::CutShort),
            (_, Some(1..=VERSION)) => Ok(()),
            (_, Some(0)) => Err(Fault::Altered),
            (_, Some(version)) => Err(Fault::Other(format!(
                "it is in a newer format, version {version}, and this release reads up to version {VERSION}"
            ))),
        }
    }
}

/// Why a file cannot be read on.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("it is cut short")]
    CutShort,
    #[error("it has been altered: its checksum does not match")]
    Altered,
    #[error("{0}")]
    Other(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Fault {
    fn at(path: &Path) -> impl Fn(Self) -> Error {
        move |fault| match fault {
            Self::Io(cause) => Error::reading(path)(cause),
            fault => Error::Invalid(fault.to_string()).in_file(path, None),
        }
    }
}

/// The length has a check of its own, so that an altered one is not taken for a file cut short.
fn length_check(length: [u8; 6]) -> [u8; 2] {
    (xxh3_64(&length) as u16).to_le_bytes()
}

fn write_record(output: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let body = encode(value).map_err(io::Error::other)?;
    let [length @ .., _, _] = (body.len() as u64).to_le_bytes();
    [&length[..], &length_check(length), &body, &xxh3_64(&body).to_le_bytes()]
        .iter()
        .try_for_each(|part| output.write_all(part))
}

fn read_record<T: DeserializeOwned>(input: &mut impl Read) -> Result<T, Fault> {
    let head: [u8; 8] = read_up_to(input, 8)?.try_into().map_err(|_| Fault::CutShort)?;
    let [length @ .., _, _] = head;
    if !head.ends_with(&length_check(length)) {
        return Err(Fault::Altered);
    }
    let length = u64::from_le_bytes(head) & ((1 << 48) - 1);
    let bytes = read_up_to(input, length + 8)?;
    let (body, sum) =
        bytes.split_last_chunk().filter(|(body, _)| body.len() as u64 == length).ok_or(Fault::CutShort)?;
    if xxh3_64(body).to_le_bytes() != *sum {
        return Err(Fault::Altered);
    }
    decode(body).map_err(Fault::Other)
}

/// Takes memory for the bytes that are there, whatever length a file claims.
fn read_up_to(input: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(1 << 16) as usize);
    input.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
