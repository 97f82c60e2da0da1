//! A layer's numbers, typed as rows or kept in a CSV file.

use super::document::{Node, Place, as_text};
use crate::{AnyModel, Cell, Error, Result, Shape, text};
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub(super) struct Numbers {
    /// Its place among the model's layers.
    pub layer: usize,
    pub rows: Vec<(Place, Vec<f64>)>,
    pub place: Place,
    pub file: Option<PathBuf>,
}

impl Numbers {
    /// Each entry of a table of layers.
    pub fn read_all(table: Option<Node>, model: &AnyModel) -> Result<Vec<Self>> {
        table.map_or(Ok(vec![]), Node::entries)?.into_iter().map(|entry| Self::read(entry, model)).collect()
    }

    fn read(node: Node, model: &AnyModel) -> Result<Self> {
        let layer = node.blame(text::find("layer", node.key, model.0.layers.iter().map(|layer| layer.name())))?;
        let file = node.text().ok().map(|name| node.document.path.with_file_name(name));
        let typed = |row: Node| Ok((row.place(), row.items()?.map(Node::number).collect::<Result<_>>()?));
        let rows = match &file {
            Some(path) => read_csv(path.clone(), node.blame(super::read_whole(path))?)?,
            None => node.items()?.map(typed).collect::<Result<_>>()?,
        };
        Ok(Self { layer, rows, place: node.place(), file })
    }

    /// Each cell with its number, if they cover the grid exactly.
    pub fn over(&self, shape: Shape) -> Result<impl Iterator<Item = (Cell, f64)>> {
        let (rows, cols) = (shape.rows() as usize, shape.cols() as usize);
        if let Some((place, row)) = self.rows.iter().find(|(_, row)| row.len() != cols) {
            return Err(place.fault(format!(
                "this row has {}, and the grid has {cols} columns",
                text::counted(row.len(), "number")
            )));
        }
        if self.rows.len() != rows {
            return Err(self
                .place
                .fault(format!("the layer has {}, and the grid has {rows}", text::counted(self.rows.len(), "row"))));
        }
        Ok(shape.cells().zip(self.rows.iter().flat_map(|(_, row)| row).copied()))
    }
}

fn read_csv(path: PathBuf, bytes: Vec<u8>) -> Result<Vec<(Place, Vec<f64>)>> {
    let (text, mut rows) = (as_text(&path, bytes)?, Vec::new());
    let mut reader = csv::ReaderBuilder::new();
    for record in reader.has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes()).records() {
        let record = record.map_err(|error| Error::Invalid(error.to_string()).in_file(&path, None))?;
        // A record's position is that of the line ends before it.
        let (line, byte) =
            record.position().map_or((1, 0), |position| (position.line() as usize, position.byte() as usize));
        let skipped =
            text.as_bytes()[byte..].iter().take_while(|byte| b"\r\n".contains(byte)).filter(|&&byte| byte == b'\n');
        let place = Place { path: path.clone(), line: line + skipped.count() };
        let number = |(field, column): (&str, u32)| {
            let truth = || field.to_lowercase().parse::<bool>().ok().map(f64::from);
            field.parse().ok().filter(|number: &f64| number.is_finite()).or_else(truth).ok_or_else(|| {
                place.fault(format!(
                    "column {column} holds `{}`, which is not a number: {}",
                    text::shortened(field),
                    advice(field)
                ))
            })
        };
        // A spreadsheet saves the empty cells beside and below what was typed.
        let fields: Vec<&str> = record.iter().collect();
        let filled = fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1);
        let numbers: Vec<f64> = fields.into_iter().take(filled).zip(1..).map(number).collect::<Result<_>>()?;
        rows.extend((filled > 0).then_some((place, numbers)));
    }
    Ok(rows)
}

fn advice(field: &str) -> &'static str {
    if field.contains([';', '\t']) {
        "separate the numbers with commas, not with semicolons or tabs"
    } else if field.contains(',') {
        "write a fraction after a point, not a decimal comma"
    } else {
        "every cell needs a plain, finite number, and the file has no header"
    }
}
