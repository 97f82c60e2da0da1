//! A table with named columns, as people type it or save it from a spreadsheet, pandas or R.

use crate::{
    Error, Result,
    scenario::document::{as_text, is_fence},
    text,
};
use std::path::{Path, PathBuf};

/// A header must come within so many lines.
const TITLES: usize = 20;

pub(crate) struct Sheet {
    path: PathBuf,
    /// `None` is any space.
    separator: Option<u8>,
    pub header_line: usize,
    pub names: Vec<String>,
    /// Each with its line, and a field for each name.
    pub rows: Vec<(usize, Vec<String>)>,
}

fn split(line: &str, separator: Option<u8>) -> Vec<String> {
    let mut fields: Vec<String> = match separator {
        None => line.split_whitespace().map(|field| field.trim_matches('"').into()).collect(),
        Some(mark) if !line.contains('"') => line.split(char::from(mark)).map(|field| field.trim().into()).collect(),
        Some(mark) => {
            let mut parser = csv::ReaderBuilder::new();
            let parser = parser.has_headers(false).buffer_capacity(256).delimiter(mark).from_reader(line.as_bytes());
            let record = parser.into_records().flatten().next().unwrap_or_default();
            record.iter().map(|field| field.trim().trim_matches('"').into()).collect()
        }
    };
    fields.truncate(fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1));
    fields
}

/// What the row names of pandas and R, and the margins of a spreadsheet, are headed with.
fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name.starts_with("Unnamed: ")
}

/// Whether a column is for people alone.
fn is_for_remarks(name: &str) -> bool {
    ["remark", "note", "comment", "description"].contains(&text::fold(name).trim_end_matches('s'))
}

impl Sheet {
    /// Its header is the line, parted in whichever way, that has the most names that `is_known` and the fewest others.
    pub fn read(path: &Path, is_known: impl Fn(&str) -> bool) -> Result<Self> {
        let (text, has_errors) = as_text(&crate::scenario::read_whole(path)?);
        if has_errors {
            return Err(Error::invalid("this is not UTF-8 text: save the file as UTF-8 CSV").in_file(path, None));
        }
        let is_rule = |line: &str| line.contains("--") && line.chars().all(|c| "-|:+ ".contains(c));
        let is_blank = |line: &str| line.chars().all(|c| ",;|\"".contains(c) || c.is_whitespace());
        let is_skipped = |line: &str| is_blank(line) || is_rule(line) || is_fence(line) || line.starts_with("sep=");
        let lines = Vec::from_iter((1..).zip(text.lines()).filter(|(_, line)| !is_skipped(line.trim())));
        let ways = (0..lines.len().min(TITLES)).flat_map(|place| {
            [Some(b','), Some(b';'), Some(b'\t'), Some(b'|'), None].map(|separator| (place, separator))
        });
        // NumPy writes its header as a comment.
        let names = |(place, separator): (usize, _)| split(lines[place].1.trim_start_matches(['#', ' ']), separator);
        let fit = |&way: &(usize, Option<u8>)| {
            let (known, others): (Vec<_>, Vec<_>) =
                names(way).into_iter().filter(|name| !is_unnamed(name)).partition(|name| is_known(name));
            (!known.is_empty(), 2 * known.len() as isize - others.len() as isize * isize::from(!known.is_empty()))
        };
        let best = ways.rev().max_by_key(fit).ok_or_else(|| Error::invalid("it is empty").in_file(path, None))?;
        let ((place, separator), names) = (best, names(best));
        let blanked = |name: String| if is_for_remarks(&name) && !is_known(&name) { String::new() } else { name };
        let names = names.into_iter().map(blanked).collect();
        let mut sheet = Self { path: path.into(), separator, header_line: lines[place].0, names, rows: Vec::new() };
        let is_comment =
            |line: &str| line.starts_with("# ") || line.starts_with('#') && !line.contains(['!', '/', '?']);
        for &(line, typed) in lines[place + 1..].iter().filter(|(_, typed)| !is_comment(typed.trim_start())) {
            let mut fields = split(typed, separator);
            if fields.len() > sheet.names.len() || separator.is_none() && fields.len() < sheet.names.len() {
                let (fields, names) = (text::counted(fields.len(), "field"), sheet.names.len());
                let advice = "every column needs a name, and between commas a fraction needs a point";
                return Err(sheet.fault(line, format!("this row has {fields} and the header {names}: {advice}")));
            }
            fields.resize(sheet.names.len(), String::new());
            sheet.rows.push((line, fields));
        }
        (!sheet.rows.is_empty()).ok_or_else(|| sheet.fault(sheet.header_line, "there is no row under this header"))?;
        Ok(sheet)
    }

    /// The places and the names of the columns that have one. No name comes twice.
    pub fn columns(&self) -> Result<Vec<(usize, &str)>> {
        let columns = Vec::from_iter(self.names.iter().map(String::as_str).enumerate().filter(|it| !is_unnamed(it.1)));
        let mut seen = std::collections::HashSet::new();
        match columns.iter().find(|(_, name)| !seen.insert(text::fold(name))) {
            Some((_, name)) => {
                Err(self.fault(self.header_line, format!("two columns are `{}`", text::shortened(name))))
            }
            None => Ok(columns),
        }
    }

    pub fn number(&self, field: &str) -> Option<f64> {
        number(field, self.separator)
    }

    pub fn fault(&self, line: usize, why: impl ToString) -> Error {
        Error::Invalid(why.to_string()).in_file(&self.path, Some(line))
    }
}

/// A finite number with a decimal point or comma, in a table whose fields are parted so.
pub(crate) fn number(field: &str, separator: Option<u8>) -> Option<f64> {
    // Before three digits a comma may mark thousands, but between semicolons.
    let is_decimal = separator == Some(b';')
        || field.rsplit(',').next().is_some_and(|digits| digits.len() != 3)
        || field.starts_with("0,");
    let field = text::narrowed(field).replace('−', "-");
    if is_decimal { field.replace(',', ".") } else { field }.parse().ok().filter(|number: &f64| number.is_finite())
}
