//! Numbers in rows of text, with whatever separator, title, header and row names their tool gave them.

use super::{super::document::is_fence, Fault, Hints, Raster, fault, field::Field, ragged};
use crate::text;
use floe_components::memory::Memory;

/// From this many on, numbers that count up from 0 or 1 may well be labels.
const LONG_COUNT: usize = 5;
/// What people and tools call a column of row names.
const CORNERS: [&str; 6] = ["id", "row", "index", "y", "unnamed: 0", "row_id"];

struct Row {
    line: usize,
    fields: Vec<Field>,
}

impl Row {
    /// Up to its last field that is not empty.
    fn width(&self) -> usize {
        self.fields.iter().rposition(|field| *field != Field::Empty).map_or(0, |last| last + 1)
    }

    fn has_data(&self) -> bool {
        self.fields.iter().any(Field::is_data)
    }
}

pub(super) fn read(text: &str, hints: &Hints) -> Result<Raster, Fault> {
    let separator = separator(text);
    let mut rows = split(text, separator)?;
    if !rows.iter().any(Row::has_data) {
        return Err(fault(None, "it holds no numbers"));
    }
    let padded = (rows.len() as u32, rows[0].fields.len() as u32);
    // pandas writes a gap as nothing, and a spreadsheet saves the empty cells around what was typed.
    let keeps_margins = hints.no_data.is_some() && hints.size == Some(padded);
    let has_margins = !keeps_margins && trim_margins(&mut rows);
    let mut header = if keeps_margins { None } else { take_headings(&mut rows) };
    rows.retain(|row| hints.no_data.is_some() || row.width() > 0);
    let width = rows
        .iter()
        .chain(&header)
        .map(Row::width)
        .max()
        .unwrap_or(0)
        .max(usize::from(keeps_margins) * padded.1 as usize);
    let first_col = usize::from(take_labels(&mut rows, &mut header, width, hints)?);
    let mut raster = Raster::with_size(rows.len(), width - first_col)?;
    let decimal = hints.decimal.or_else(|| proven_mark(&rows));
    for Row { line, fields } in &rows {
        let fields = fields
            .get(first_col..width)
            .ok_or_else(|| fault(*line, ragged(fields.len().saturating_sub(first_col), width - first_col)))?;
        if has_margins
            && header.is_none()
            && hints.no_data.is_some()
            && fields.contains(&Field::Empty)
            && hints.size != Some((raster.shape.rows(), raster.shape.cols()))
        {
            return Err(fault(
                None,
                "its empty outer rows or columns may be a margin or cells with no data: give the size in [params]",
            ));
        }
        for (column, field) in (first_col + 1..).zip(fields) {
            raster.values.push(
                value(field, decimal, separator).map_err(|why| fault(*line, format!("column {column} holds {why}")))?,
            );
        }
        raster.lines.push(*line);
    }
    Ok(raster)
}

/// By the last line that has a digit and parts it from something. `None` is any space.
fn separator(text: &str) -> Option<u8> {
    let is_parted = |line: &&str| line.contains(['\t', ';', '|', ',', ' ']) && !line.starts_with('#');
    let lines = || text.lines().rev().map(str::trim).filter(is_parted);
    let line = lines().find(|line| line.contains(|c: char| c.is_ascii_digit())).or_else(|| lines().next())?;
    let is_one_field = |field: &str| {
        !field.starts_with(|c: char| c.is_ascii_digit() || c == '-')
            || !field.contains([' ', '\t']) && !field.ends_with([',', ';'])
    };
    (*b"\t;|,")
        .into_iter()
        .find(|&mark| line.contains(char::from(mark)) && line.split(char::from(mark)).map(str::trim).all(is_one_field))
}

/// The rows, without blank lines and comments.
fn split(text: &str, separator: Option<u8>) -> Result<Vec<Row>, Fault> {
    let fields = separator
        .map_or_else(|| text.split_whitespace().count(), |mark| text.matches([char::from(mark), '\n']).count());
    (Memory::growing(size_of::<Field>() as u64) * fields as u64)
        .check(|| "reading it".into())
        .map_err(|error| (None, error.into()))?;
    // A spreadsheet's errors begin with `#` too, and go on in capitals.
    let is_comment = |line: &str| {
        line.strip_prefix('#')
            .is_some_and(|rest| !rest.chars().take(3).all(|c| c.is_ascii_uppercase() || c == '/') || rest.is_empty())
    };
    let is_skipped = |line: &str| line.is_empty() || is_comment(line) || is_fence(line) || line.starts_with("sep=");
    let mut parser = csv::ReaderBuilder::new();
    parser.has_headers(false).flexible(true).delimiter(separator.unwrap_or(b' '));
    let rows =
        (1..).zip(text.lines()).filter(|(_, typed)| !is_skipped(typed.trim_matches(' '))).map(|(line, typed)| {
            let fields = match separator {
                None => typed.split_whitespace().map(Field::read).collect(),
                Some(_) => parser
                    .from_reader(typed.as_bytes())
                    .into_records()
                    .flatten()
                    .flat_map(|record| Vec::from_iter(record.iter().map(Field::read)))
                    .collect(),
            };
            Row { line, fields }
        });
    Ok(rows.filter(|row| row.fields.len() > 1 || row.width() > 0).collect())
}

/// Drops the empty rows above and below and the empty columns on the left. Returns whether any side had one.
fn trim_margins(rows: &mut Vec<Row>) -> bool {
    let (before, empty) =
        (rows.len(), |row: &Row| row.fields.iter().take_while(|field| **field == Field::Empty).count());
    rows.truncate(rows.iter().rposition(|row| row.width() > 0).map_or(0, |last| last + 1));
    rows.drain(..rows.iter().take_while(|row| row.width() == 0).count());
    let left = rows.iter().filter(|row| row.width() > 0).map(empty).min().unwrap_or(0);
    rows.iter_mut().for_each(|row| drop(row.fields.drain(..left.min(row.fields.len()))));
    rows.len() < before || left > 0 || rows.iter().all(|row| row.width() < row.fields.len())
}

/// Takes away the titles and headers in words, and returns the first that names the columns.
fn take_headings(rows: &mut Vec<Row>) -> Option<Row> {
    let width = rows.iter().rev().take_while(|row| row.has_data()).take(2).map(Row::width).max().unwrap_or(0);
    let has_names = rows.last().is_some_and(|row| row.fields.first().and_then(Field::text).is_some());
    // Such as `Exported,2024`. A row as wide as the numbers is one of them with a mistake in it.
    let is_detail = |row: &Row| !has_names && row.fields[0].text().is_some() && row.width() < width;
    let headings = rows.iter().take_while(|row| !row.has_data() || is_detail(row)).count();
    rows.drain(..headings).rfind(|row| {
        !row.has_data()
            && row.fields.iter().filter_map(Field::text).count() >= width.saturating_sub(1).max(2).min(width)
    })
}

/// Takes away a header of numbers, and returns whether the first column names the rows.
fn take_labels(rows: &mut Vec<Row>, header: &mut Option<Row>, width: usize, hints: &Hints) -> Result<bool, Fault> {
    let down = |rows: &[Row]| counts_up(rows.iter().filter_map(|row| row.fields.first()));
    let are_words =
        |rows: &[Row]| width > 1 && rows.iter().all(|row| row.fields.first().and_then(Field::text).is_some());
    let (top, below) = rows.split_first().ok_or_else(|| fault(None, "it holds no numbers"))?;
    let (across, line) = (&top.fields[..width.min(top.fields.len())], top.line);
    // pandas writes every float with a point, and its labels with none.
    let are_floats = |rows: &[Row]| {
        rows.iter().flat_map(|row| row.fields.iter().skip(1)).all(|field| !matches!(field, Field::Whole(_)))
    };
    let has_corner =
        across.len() > 1 && !across[0].is_data() && counts_up(&across[1..]) && (down(below) || are_words(below));
    let is_header = match hints.header {
        _ if header.is_some() || below.is_empty() => false,
        Some(is_header) => is_header,
        None if has_corner => true,
        None if counts_up(across) => {
            let found = Labels { count: width, among_floats: are_floats(below) };
            found.are_labels(rows.len(), hints.size.map(|size| size.0)).ok_or_else(|| {
                fault(line, "this row counts up, so it may be a header or numbers: say which, as in { file = \"…\", header = true }")
            })?
        }
        None => false,
    };
    if is_header {
        *header = Some(rows.remove(0));
    }
    let is_corner = |header: &Row| {
        let is_named_so = header.fields[0].text().is_some_and(|name| CORNERS.contains(&&*name.to_lowercase()));
        header.fields[0] == Field::Empty || down(rows) && (is_named_so || has_corner || header.width() + 1 == width)
    };
    match hints.row_names {
        Some(has_names) => Ok(has_names),
        None if are_words(rows) || header.as_ref().is_some_and(is_corner) => Ok(true),
        None if width > 1 && down(rows) => {
            let found = Labels { count: rows.len(), among_floats: header.is_none() && are_floats(rows) };
            found.are_labels(width, hints.size.map(|size| size.1)).ok_or_else(|| {
                fault(None, "column 1 counts up, so it may be row names or numbers: say which, as in { file = \"…\", row_names = true }")
            })
        }
        None => Ok(false),
    }
}

/// A first row or column that counts up.
struct Labels {
    count: usize,
    /// Whether no other number is written as a whole one.
    among_floats: bool,
}

impl Labels {
    /// Whether they are labels, on a side that is this long with them. `None` if that cannot be told.
    fn are_labels(&self, side: usize, expected: Option<u32>) -> Option<bool> {
        match expected.map(|expected| expected as usize) {
            Some(expected) if expected == side => Some(false),
            Some(expected) if expected + 1 == side => Some(true),
            _ if self.among_floats && self.count > 2 => Some(true),
            _ => (self.count < LONG_COUNT).then_some(false),
        }
    }
}

fn counts_up<'a>(fields: impl IntoIterator<Item = &'a Field>) -> bool {
    let mut fields = fields.into_iter().peekable();
    let first = u32::from(fields.peek() != Some(&&Field::Whole(0.0)));
    fields.peek().is_some() && fields.zip(first..).all(|(field, number)| *field == Field::Whole(number.into()))
}

/// The decimal mark, if the numbers that show one agree.
fn proven_mark(rows: &[Row]) -> Option<char> {
    let fields = rows.iter().flat_map(|row| &row.fields);
    let mut marks = fields.filter_map(|field| if let Field::Number(_, mark) = field { *mark } else { None });
    marks.next().filter(|&first| marks.all(|mark| mark == first))
}

fn value(field: &Field, decimal: Option<char>, separator: Option<u8>) -> Result<f64, String> {
    let usual = if separator == Some(b';') { ',' } else { '.' };
    match *field {
        Field::Empty | Field::Missing => Ok(f64::NAN),
        Field::Whole(number) | Field::Number(number, _) => Ok(number),
        Field::Doubtful(digits, mark) => match decimal.or((mark == usual).then_some(mark)) {
            Some(decimal) => Ok(if decimal == mark { digits / 1000.0 } else { digits }),
            None => Err(format!(
                "what may be {} or {digits}: say which mark comes before a fraction, as in {{ file = \"…\", decimal = \"{mark}\" }}",
                digits / 1000.0
            )),
        },
        Field::Text(ref text) => Err(format!("`{}`, which is not a finite number", text::shortened(text))),
    }
}
