//! Edge lists, as networkx, igraph, pandas, R and spreadsheets write them.

use super::document::{as_text, is_fence};
use crate::{Error, Result, sheet::number, text};
use std::path::Path;

const FROM: [&str; 12] =
    ["from", "source", "src", "node1", "node_1", "v1", "u", "x1", "ego", "sender", "origin", "from_id"];
const TO: [&str; 12] =
    ["to", "target", "dst", "node2", "node_2", "v2", "v", "x2", "alter", "receiver", "destination", "to_id"];
const WEIGHT: [&str; 4] = ["weight", "weights", "value", "strength"];

pub(super) struct Edge {
    pub line: usize,
    pub ends: [String; 2],
    pub weight: Option<f64>,
    /// If the file has a column for it, as a table of Floe's does.
    pub kind: Option<String>,
}

struct Row {
    line: usize,
    fields: Vec<String>,
}

#[derive(Clone, Copy)]
struct Columns {
    ends: [usize; 2],
    weight: Option<usize>,
    kind: Option<usize>,
}

/// `has_header` settles what the file leaves open. `is_known` tells the names that are sure to be actors'.
pub(super) fn read(
    path: &Path,
    bytes: &[u8],
    has_header: Option<bool>,
    is_known: impl Fn(&str) -> bool,
) -> Result<Vec<Edge>> {
    let ((text, has_errors), fault) = (as_text(bytes), |line, why: String| Error::Invalid(why).in_file(path, line));
    if has_errors {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).map(|line| line + 1);
        return Err(fault(line, "this is not UTF-8 text: save the file as UTF-8".into()));
    }
    let (mut rows, separator) = rows(&text);
    let named = rows.iter().take(8).enumerate().find_map(|(place, row)| Some((place, named_columns(row)?)));
    let columns = match named.filter(|_| has_header != Some(false)) {
        Some((place, columns)) => (rows.drain(..=place), columns).1,
        None => {
            drop_titles(&mut rows);
            let is_header = has_header.or_else(|| is_header(&rows, separator, is_known)).ok_or_else(|| {
                fault(
                    Some(rows[0].line),
                    "this row may be a header or a link: add `header = true` or `header = false` beside `file`".into(),
                )
            })?;
            let header = rows.drain(..usize::from(is_header).min(rows.len())).next();
            let first =
                usize::from(header.is_some_and(|header| header.fields.len() > 2 && header.fields[0].is_empty()));
            if let Some(row) = rows.iter().find(|row| row.fields.len() > first + 3) {
                let why = "a link is two names and perhaps a weight: head the columns that are meant `from`, `to` and `weight`";
                return Err(fault(Some(row.line), format!("this row has {} fields, and {why}", row.fields.len())));
            }
            Columns { ends: [first, first + 1], weight: Some(first + 2), kind: None }
        }
    };
    let edges = rows.iter().map(|row| edge(row, columns, separator).map_err(|why| fault(Some(row.line), why)));
    edges
        .collect::<Result<Vec<_>>>()
        .and_then(|edges| if edges.is_empty() { Err(fault(None, "it holds no links".into())) } else { Ok(edges) })
}

/// The rows without comments and empty margins, and what parts their fields. `None` is any space.
fn rows(text: &str) -> (Vec<Row>, Option<u8>) {
    let is_skipped =
        |line: &str| line.is_empty() || line.starts_with(['#', '%']) || is_fence(line) || line.starts_with("sep=");
    let lines = Vec::from_iter((1..).zip(text.lines()).filter(|(_, line)| !is_skipped(line.trim())));
    let without_data = |line: &str| line.split('{').next().unwrap_or_default().to_string();
    let sample = Vec::from_iter(lines.iter().rev().take(9).map(|(_, line)| without_data(line)));
    let parts_most = |mark: &u8| {
        2 * sample.iter().filter(|line| line.trim_matches(' ').contains(char::from(*mark))).count() > sample.len()
    };
    let is_decimal = |line: &String| {
        line.split_whitespace().count() == 3 && line.split_whitespace().take(2).all(|word| !word.contains(','))
    };
    let separator =
        (*b"\t;|,").into_iter().find(parts_most).filter(|&mark| mark != b',' || !sample.iter().all(is_decimal));
    let mut parser = csv::ReaderBuilder::new();
    parser.has_headers(false).flexible(true).buffer_capacity(256).delimiter(separator.unwrap_or(b' '));
    let rows = lines.into_iter().map(|(line, typed)| {
        // networkx writes a link's data as a Python dictionary.
        let (typed, data) = typed
            .find('{')
            .filter(|_| typed.trim_end().ends_with('}'))
            .map_or((typed, ""), |start| typed.split_at(start));
        let mut fields: Vec<String> = match separator {
            _ if typed.contains('"') => {
                let record = parser
                    .from_reader(typed.trim_matches(' ').as_bytes())
                    .into_records()
                    .flatten()
                    .next()
                    .unwrap_or_default();
                record
                    .iter()
                    .map(|field| field.trim().trim_matches('"').into())
                    .filter(|field: &String| separator.is_some() || !field.is_empty())
                    .collect()
            }
            Some(mark) => typed.split(char::from(mark)).map(|field| field.trim().into()).collect(),
            None => typed.split_whitespace().map(Into::into).collect(),
        };
        fields.truncate(fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1));
        fields.extend(weight_in(data).map(Into::into));
        Row { line, fields }
    });
    let mut rows: Vec<Row> = rows.filter(|row| !row.fields.is_empty()).collect();
    let margin =
        rows.iter().map(|row| row.fields.iter().take_while(|field| field.is_empty()).count()).min().unwrap_or(0);
    rows.iter_mut().for_each(|row| drop(row.fields.drain(..margin)));
    (rows, separator)
}

/// The value under `weight`, which NumPy wraps as in `np.float64(0.5)`.
fn weight_in(dictionary: &str) -> Option<&str> {
    let (_, rest) = dictionary.split_once("'weight':").or_else(|| dictionary.split_once("\"weight\":"))?;
    Some(rest.split([',', '}']).next()?.rsplit('(').next()?.trim().trim_end_matches(')'))
}

fn named_columns(row: &Row) -> Option<Columns> {
    let find =
        |names: &[&str]| row.fields.iter().position(|field| names.contains(&&*text::fold(field).replace(' ', "_")));
    // These two are as likely to be nodes.
    let is_plain = |&place: &usize| row.fields[place].len() > 1 || row.line == 1 && find(&WEIGHT).is_some();
    let ends = [find(&FROM).filter(is_plain)?, find(&TO).filter(is_plain)?];
    Some(Columns { ends, weight: find(&WEIGHT), kind: find(&["kind"]) })
}

/// A title is a first row that has one field, or that has more words than any link.
fn drop_titles(rows: &mut Vec<Row>) {
    let is_title = |row: &Row| {
        row.fields.len() == 1
            || row.fields.len() > 3 && rows.last().is_some_and(|last| last.fields.len() < row.fields.len())
    };
    let titles = rows.iter().take(rows.len().saturating_sub(1)).take_while(|row| is_title(row)).count();
    rows.drain(..titles);
}

/// Whether the first row names the columns, if that can be told.
fn is_header(rows: &[Row], separator: Option<u8>, is_known: impl Fn(&str) -> bool) -> Option<bool> {
    let Some((first, rest)) = rows.split_first().filter(|(_, rest)| !rest.is_empty()) else { return Some(false) };
    let (names, is_number) =
        (&first.fields[..first.fields.len().min(2)], |field: &String| number(field, separator).is_some());
    let later_names = || rest.iter().flat_map(|row| row.fields.iter().take(2));
    if first.fields[0].is_empty()
        || first.fields.get(2).is_some_and(|weight| !is_number(weight)) && !names.iter().any(is_number)
    {
        Some(true)
    } else if first.fields.len() > 2
        || names.iter().any(|name| is_number(name) || is_known(name))
        || later_names().any(|name| names.contains(name))
    {
        Some(false)
    } else if later_names().all(|name| is_number(name) || is_known(name)) {
        Some(true)
    } else {
        // The tools that part names with spaces write no header.
        separator.is_none().then_some(false)
    }
}

fn edge(row: &Row, Columns { ends, weight, kind }: Columns, separator: Option<u8>) -> Result<Edge, String> {
    let field = |column: usize| row.fields.get(column).filter(|field| !field.is_empty());
    // pandas makes floats of whole numbers that stand beside a weight.
    let name = |column| {
        field(column)
            .map(|name| name.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok()).unwrap_or(name).into())
    };
    let (from, to) = name(ends[0]).zip(name(ends[1])).ok_or("a link needs two names, and this row has one")?;
    let weight = weight.and_then(field).map(|typed| {
        number(typed, separator)
            .ok_or_else(|| format!("the weight `{}` is not plainly a finite number", text::shortened(typed)))
    });
    Ok(Edge { line: row.line, ends: [from, to], weight: weight.transpose()?, kind: kind.and_then(field).cloned() })
}
