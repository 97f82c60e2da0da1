//! A TOML file as people type it: values that know their line, and keys whose case and hyphens do not matter.

use crate::{Cell, Error, Result, text};
use serde_json::Value;
use std::path::{Path, PathBuf};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

/// A place in a file, for messages.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub path: PathBuf,
    pub line: usize,
}

impl Place {
    pub fn blame(&self, error: Error) -> Error {
        error.in_file(&self.path, Some(self.line))
    }

    pub fn fault(&self, cause: impl Into<String>) -> Error {
        self.blame(Error::invalid(cause))
    }

    pub fn below(&self, lines: usize) -> Self {
        Self { path: self.path.clone(), line: self.line + lines }
    }
}

pub(super) struct Document<'a> {
    pub path: &'a Path,
    text: String,
    line_starts: Vec<usize>,
}

/// A file's bytes as text with LF line ends, and whether any was not UTF-8 or, after its mark, UTF-16.
pub(crate) fn as_text(bytes: &[u8]) -> (String, bool) {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    (text.replace("\r\n", "\n").replace('\r', "\n"), has_errors)
}

/// Whether a line opens or closes a block of code in Markdown, as when a file is pasted from a page.
pub(crate) fn is_fence(line: &str) -> bool {
    line.starts_with("```")
}

impl<'a> Document<'a> {
    pub fn new(path: &'a Path, bytes: &[u8]) -> Result<Self> {
        let (mut text, has_errors) = as_text(bytes);
        if has_errors {
            let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).map(|line| line + 1);
            return Err(Error::invalid("this is not UTF-8 text: save the file as UTF-8").in_file(path, line));
        }
        let faults = |text: &str| -> Vec<_> {
            DeTable::parse_recoverable(text).1.iter().filter_map(toml::de::Error::span).collect()
        };
        if !faults(&text).is_empty() {
            // What a page or a word processor adds is taken out only of a file that is no TOML with it.
            let plain = text.replace('\u{a0}', " ").replace(['“', '”'], "\"");
            text = plain.split('\n').map(|line| if is_fence(line) { "" } else { line }).collect::<Vec<_>>().join("\n");
            // TOML wants `true` and `false` in lower case.
            for span in faults(&text) {
                let is_truth =
                    |word: &&mut str| word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false");
                text.get_mut(span).filter(is_truth).into_iter().for_each(str::make_ascii_lowercase);
            }
        }
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(place, _)| place + 1)).collect();
        Ok(Self { path, text, line_starts })
    }

    pub fn parse(&self) -> Result<Spanned<DeValue<'_>>> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let place = self.place(error.span().map_or(0, |span| span.start));
            let line = self.text.lines().nth(place.line - 1).unwrap_or_default().trim();
            let is_comma = |run: &[u8]| run[0].is_ascii_digit() && run[1] == b',' && run[2].is_ascii_digit();
            let cause = if line.contains(['‘', '’']) {
                "there is a curly quote: type a plain one".into()
            } else if line.as_bytes().windows(3).any(is_comma) && !line.contains('[') {
                "there is a decimal comma: write a fraction after a point".into()
            } else {
                error.message().trim_end().replace('\n', "; ")
            };
            place.fault(format!("{cause}, in `{}`", text::shortened(line)))
        })?;
        Ok(Spanned::new(0..0, DeValue::Table(table.into_inner())))
    }

    fn place(&self, offset: usize) -> Place {
        Place { path: self.path.into(), line: self.line_starts.partition_point(|&start| start <= offset) }
    }
}

/// A value, and the key that it is under.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub document: &'a Document<'a>,
    pub key: &'a str,
    pub value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Node<'a> {
    pub fn place(self) -> Place {
        self.document.place(self.value.span().start)
    }

    /// Puts this node's line on an error.
    pub fn blame<T>(self, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.place().blame(error))
    }

    pub fn refuse<T>(self, expected: &str) -> Result<T> {
        let typed = self.document.text.get(self.value.span()).unwrap_or_default().lines().next().unwrap_or_default();
        let value = format!("`{}`", text::shortened(typed));
        self.blame(Err(Error::BadValue { name: text::shortened(self.key), value, expected: expected.into() }))
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn entries(self) -> Result<Vec<Self>> {
        let DeValue::Table(table) = self.value.get_ref() else { return self.refuse("a table") };
        let mut seen = std::collections::BTreeSet::new();
        let entries = table.iter().map(|(key, value)| {
            let entry = Self { key: key.get_ref(), value, ..self };
            let twice = || entry.place().fault(format!("`{}` is given twice", text::shortened(entry.key)));
            seen.insert(text::fold(entry.key)).then_some(entry).ok_or_else(twice)
        });
        entries.collect()
    }

    /// The values of a table's keys, where they are given. Any other key is an error.
    pub fn values(self, names: &[&str]) -> Result<Vec<Option<Self>>> {
        let mut found = vec![None; names.len()];
        for entry in self.entries()? {
            found[entry.blame(text::find("key", entry.key, names))?] = Some(entry);
        }
        Ok(found)
    }

    /// The file that it names, beside the document.
    pub fn path(self) -> Result<PathBuf> {
        Ok(self.document.path.with_file_name(crate::files::expand_home(self.text()?.as_ref())))
    }

    /// A number or a truth may be in quotes.
    fn unquoted(self) -> Result<Value> {
        let value = self.json()?;
        let spelt =
            value.as_str().and_then(|text| serde_json::from_str::<Value>(&text::narrowed(text).to_lowercase()).ok());
        Ok(spelt.filter(|spelt| spelt.is_number() || spelt.is_boolean()).unwrap_or(value))
    }

    pub fn items(self) -> Result<impl ExactSizeIterator<Item = Self>> {
        let DeValue::Array(items) = self.value.get_ref() else {
            return self.refuse(&format!("a list, in `[ ]` or as sections headed `[[{}]]`", self.key));
        };
        Ok(items.iter().map(move |value| Self { value, ..self }))
    }

    pub fn text(self) -> Result<&'a str> {
        self.value.get_ref().as_str().map_or_else(|| self.refuse("text in quotes"), Ok)
    }

    /// The text, and where its first line is.
    pub fn lines(self) -> Result<(&'a str, Place)> {
        let quoted = self.document.text[self.value.span()].trim_start_matches(['"', '\'']);
        Ok((self.text()?, self.place().below(quoted.starts_with(['\r', '\n']).into())))
    }

    pub fn truth(self) -> Result<bool> {
        self.unquoted()?.as_bool().map_or_else(|| self.refuse("true or false"), Ok)
    }

    pub fn number(self) -> Result<f64> {
        let value = self.unquoted()?;
        value.as_f64().or(value.as_bool().map(f64::from)).map_or_else(|| self.refuse("a number"), Ok)
    }

    pub fn whole(self, range: std::ops::RangeInclusive<u64>) -> Result<u64> {
        let whole = self.unquoted()?.as_u64().filter(|whole| range.contains(whole));
        whole.map_or_else(|| self.refuse(&format!("a whole number from {} to {}", range.start(), range.end())), Ok)
    }

    pub fn cell(self) -> Result<Cell> {
        let cell =
            serde_json::from_value::<(i16, i16)>(self.json()?).map(|(row, col)| Cell::new(row.into(), col.into()));
        cell.or_else(|_| self.refuse("[row, column] of a cell on the grid, counted from 1"))
    }

    /// Whole numbers come out whole, however they were typed, and keys in `snake_case`.
    pub fn json(self) -> Result<Value> {
        let value = match self.value.get_ref() {
            DeValue::String(text) => Some(Value::from(&**text)),
            DeValue::Boolean(truth) => Some(Value::from(*truth)),
            DeValue::Integer(whole) => i128::from_str_radix(whole.as_str(), whole.radix())
                .ok()
                .and_then(serde_json::Number::from_i128)
                .map(Value::from),
            DeValue::Float(real) => {
                real.as_str().parse().ok().filter(|real: &f64| real.is_finite()).map(text::json_number)
            }
            DeValue::Array(_) => Some(self.items()?.map(Self::json).collect::<Result<_>>()?),
            DeValue::Table(_) => Some(
                self.entries()?
                    .into_iter()
                    .map(|entry| Ok((text::fold(entry.key), entry.json()?)))
                    .collect::<Result<_>>()?,
            ),
            DeValue::Datetime(_) => None,
        };
        value.map_or_else(|| self.refuse("text, true, false or a finite number that fits 64 bits"), Ok)
    }
}
