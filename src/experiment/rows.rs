//! Reading a sweep's tables back, a run at a time.

use super::plan::{Design, lead, push_whole};
use crate::{Error, Result};
use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

/// What the rows of each run begin with. Those of the first combinations are kept.
pub(super) struct Leads<'a> {
    design: &'a Design,
    kept: Vec<Vec<u8>>,
    key: Vec<u8>,
}

impl<'a> Leads<'a> {
    pub const KEPT: u64 = 4096;

    pub fn new(design: &'a Design) -> Self {
        Self { design, kept: vec![Vec::new(); design.combinations().min(Self::KEPT) as usize], key: Vec::new() }
    }

    /// The varied parameters and the seed.
    pub fn of(&mut self, run: u64) -> &[u8] {
        let (combination, seed) = self.design.run(run);
        let make = || lead(self.design.values(combination).map(|(_, value)| value));
        match self.kept.get_mut(combination as usize) {
            Some(kept) if kept.is_empty() && !self.design.vary.is_empty() => {
                *kept = make();
                self.key.clone_from(kept);
            }
            Some(kept) => self.key.clone_from(kept),
            None => self.key = make(),
        }
        push_whole(&mut self.key, seed);
        &self.key
    }
}

/// A table's whole lines. One that a kill cut short does not count.
pub(super) struct Rows {
    pub path: PathBuf,
    input: Option<BufReader<Reopened>>,
    next: Vec<u8>,
    current: Vec<u8>,
    /// The lines and the bytes that have been taken.
    lines: usize,
    pub bytes: u64,
}

impl Rows {
    /// A file that is not there has no rows.
    pub fn open(path: &Path, header: &str) -> Result<Self> {
        let input = path.exists().then(|| BufReader::with_capacity(1 << 14, Reopened { path: path.into(), place: 0 }));
        let mut rows = Self { path: path.into(), input, next: Vec::new(), current: Vec::new(), lines: 0, bytes: 0 };
        rows.read()?;
        if rows.take(header.as_bytes())?.is_none() && !rows.is_spent() {
            return Err(rows.altered());
        }
        Ok(rows)
    }

    fn read(&mut self) -> Result<()> {
        self.next.clear();
        let read = self.input.as_mut().map(|input| input.read_until(b'\n', &mut self.next));
        read.transpose().map(drop).map_err(Error::reading(&self.path))
    }

    pub fn is_spent(&self) -> bool {
        !self.next.ends_with(b"\n")
    }

    pub fn begins_with(&self, lead: &[u8]) -> bool {
        !self.is_spent() && self.next.starts_with(lead)
    }

    /// The next line, if it begins so.
    pub fn take(&mut self, lead: &[u8]) -> Result<Option<&[u8]>> {
        if !self.begins_with(lead) {
            return Ok(None);
        }
        std::mem::swap(&mut self.next, &mut self.current);
        (self.lines, self.bytes) = (self.lines + 1, self.bytes + self.current.len() as u64);
        self.read().map(|()| Some(&self.current[..]))
    }

    /// For the next line.
    pub fn altered(&self) -> Error {
        Error::invalid("this is not the row that the sweep wrote here: the file has been changed")
            .in_file(&self.path, Some(self.lines + 1))
    }

    /// The next line's fields after `lead`, as numbers, if it begins so. A field that is none is NaN.
    pub fn take_numbers(&mut self, lead: &[u8], numbers: &mut [f64]) -> Result<bool> {
        let Some(line) = self.take(lead)? else { return Ok(false) };
        let mut fields = std::str::from_utf8(&line[lead.len()..line.len() - 1]).unwrap_or_default().split(',');
        let filled = numbers
            .iter_mut()
            .zip(&mut fields)
            .map(|(number, field)| *number = field.parse().unwrap_or(f64::NAN))
            .count();
        if filled < numbers.len() || fields.next().is_some() {
            self.lines -= 1;
            return Err(self.altered());
        }
        Ok(true)
    }
}

/// A file that is open only while it is read, since a merge may read more shards than a process can hold open.
struct Reopened {
    path: PathBuf,
    place: u64,
}

impl Read for Reopened {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.place))?;
        file.read(bytes).inspect(|&length| self.place += length as u64)
    }
}
