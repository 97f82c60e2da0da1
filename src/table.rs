//! CSV, written a field at a time and read back a whole row at a time.

use crate::{Error, Result, text};
use csv::ByteRecord;
use serde_json::Value;
use std::{
    fmt::NumBuffer,
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

/// It gathers a row first, since the `csv` crate writes a whole one much faster.
pub(crate) struct Writer<W: Write>(csv::Writer<W>, ByteRecord);

impl<W: Write> Writer<W> {
    pub fn new(output: W) -> Self {
        Self(csv::WriterBuilder::new().flexible(true).buffer_capacity(1 << 14).from_writer(output), ByteRecord::new())
    }

    pub fn header<S: AsRef<str>>(&mut self, names: impl IntoIterator<Item = S>) -> io::Result<()> {
        names.into_iter().try_for_each(|name| self.text(name.as_ref()))?;
        self.end_row()
    }

    pub fn text(&mut self, text: &str) -> io::Result<()> {
        if is_formula(text) { self.field(&format!("'{text}")) } else { self.field(text) }
    }

    pub fn whole(&mut self, number: u64) -> io::Result<()> {
        self.field(number.format_into(&mut NumBuffer::new()))
    }

    pub fn whole_if_any(&mut self, number: Option<u64>) -> io::Result<()> {
        match number {
            Some(number) => self.whole(number),
            None => self.field(""),
        }
    }

    /// A row as it was read.
    pub fn copy(&mut self, row: &ByteRecord) -> io::Result<()> {
        self.0.write_byte_record(row).map_err(io_error)
    }

    /// What is not finite is `NaN`, `inf` or `-inf`.
    pub fn number(&mut self, number: f64) -> io::Result<()> {
        text::with_digits(number, |digits| self.field(digits))
    }

    pub fn value(&mut self, value: &Value) -> io::Result<()> {
        match value {
            _ if let Some(whole) = value.as_u64() => self.whole(whole),
            Value::Null => self.field(""),
            _ => self.field(&field_of(value)),
        }
    }

    /// What [`field_of`] gave.
    pub fn field(&mut self, field: &str) -> io::Result<()> {
        self.1.push_field(field.as_bytes());
        Ok(())
    }

    /// Ends a row with these numbers.
    pub fn end_with(&mut self, numbers: impl IntoIterator<Item = f64>) -> io::Result<()> {
        numbers.into_iter().try_for_each(|number| self.number(number))?;
        self.end_row()
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        let written = self.0.write_byte_record(&self.1);
        self.1.clear();
        written.map_err(io_error)
    }

    pub fn into_inner(self) -> io::Result<W> {
        self.0.into_inner().map_err(csv::IntoInnerError::into_error)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Whether a spreadsheet would take text for a formula.
fn is_formula(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text != "-inf"
}

/// A value as a field. What would be taken for a formula gets an apostrophe before it.
pub(crate) fn field_of(value: &Value) -> String {
    match value {
        Value::String(text) if is_formula(text) => format!("'{text}"),
        other => text::bare(other),
    }
}

/// The `csv` crate's own conversion hides the kind, and a closed pipe must stay one.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// The whole rows of a table that Floe wrote, and that another program may have saved again. A last line that a kill
/// cut short does not count, and a file that is not there has no rows.
pub(crate) struct Reader {
    path: PathBuf,
    input: csv::Reader<io::Take<Reopened>>,
    row: Option<ByteRecord>,
    /// The bytes before that row, or all if there is none.
    pub bytes: u64,
}

impl Reader {
    /// At the header.
    pub fn open(path: &Path) -> Result<Self> {
        let length = if path.exists() { whole_lines(path).map_err(Error::reading(path))? } else { 0 };
        let input = Reopened { path: path.into(), place: 0 }.take(length);
        let input =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).buffer_capacity(1 << 14).from_reader(input);
        let mut reader = Self { path: path.into(), input, row: Some(ByteRecord::new()), bytes: 0 };
        reader.advance().map(|()| reader)
    }

    pub fn row(&self) -> Option<&ByteRecord> {
        self.row.as_ref()
    }

    pub fn advance(&mut self) -> Result<()> {
        while let Some(row) = &mut self.row {
            self.bytes = self.input.position().byte();
            match self.input.read_byte_record(row).map_err(|error| Error::reading(&self.path)(io_error(error)))? {
                false => self.row = None,
                true if row.as_slice().trim_ascii().is_empty() => {}
                true => break,
            }
        }
        Ok(())
    }

    /// What is wrong with the row, or with there being none.
    pub fn fault(&self, cause: impl Into<String>) -> Error {
        // The parser's own count of lines lags by one after CRLF.
        let mut before = Vec::new();
        let _ = File::open(&self.path).and_then(|file| file.take(self.bytes + 1).read_to_end(&mut before));
        Error::invalid(cause).in_file(&self.path, Some(before.split(|&byte| byte == b'\n').count()))
    }
}

pub(crate) fn parse<T: std::str::FromStr>(field: &[u8]) -> Option<T> {
    std::str::from_utf8(field.trim_ascii()).ok()?.parse().ok()
}

/// The length of a file up to its last line end.
fn whole_lines(path: &Path) -> io::Result<u64> {
    let mut file = File::open(path)?;
    let (mut end, mut block) = (file.metadata()?.len(), [0; 4096]);
    while end > 0 {
        let start = end.saturating_sub(block.len() as u64);
        let block = &mut block[..(end - start) as usize];
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(block))?;
        if let Some(last) = block.iter().rposition(|byte| b"\r\n".contains(byte)) {
            return Ok(start + last as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}

/// Keeps a table's first bytes, and leaves the file ready for the next row.
pub(crate) fn cut_after(file: &mut File, path: &Path, bytes: u64) -> io::Result<()> {
    file.set_len(bytes)?;
    file.seek(SeekFrom::End(0))?;
    // The parser stops between CR and LF.
    let mut last = [0];
    Reopened { path: path.into(), place: bytes.saturating_sub(1) }
        .read(&mut last)
        .and_then(|_| if last == *b"\r" { file.write_all(b"\n") } else { Ok(()) })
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
