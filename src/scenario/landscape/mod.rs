//! A layer's numbers: typed as rows, or in a file as a modeller's tools save it.

mod esri;
mod field;
mod picture;
mod table;

use super::{
    document::{Node, Place, as_text},
    keys::LayerFile,
};
use crate::{AnyModel, Cell, Error, Layer, LayerBlueprint, LayerValue, Result, Shape, text};
use floe_components::memory::Memory;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// How a layer's file begins if Floe wrote it, and so has no labels to look for.
pub(crate) const WRITTEN_LAYER: &str = "# Floe layer";

impl<T: LayerValue> LayerBlueprint<T> {
    /// It starts as a landscape file has it, such as `include_bytes!("hills.csv")`, stretched over a grid of another size.
    pub fn landscape(&mut self, file: impl AsRef<[u8]> + Send + Sync + 'static) -> &mut Self {
        self.start_from(Box::new(move || {
            let Raster { shape, values, .. } = Raster::read("the file".as_ref(), file.as_ref(), &Hints::default())
                .map_err(|error| error.to_string())?;
            values.iter().all(|value| !value.is_nan()).ok_or("a cell has no data")?;
            Ok(Layer::from_fn(shape, |cell| values[shape.index(cell)]))
        }))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Landscape {
    /// Its place among the model's layers.
    pub layer: usize,
    raster: Raster,
    /// Where the scenario gives it.
    pub place: Place,
    pub file: Option<PathBuf>,
}

#[derive(Clone, Debug)]
struct Raster {
    shape: Shape,
    /// In reading order, with NaN where there is no data.
    values: Vec<f64>,
    /// The line that each row begins on. A picture has none.
    lines: Vec<usize>,
}

/// What a scenario says of a file, to settle what the file leaves open.
#[derive(Default)]
struct Hints {
    no_data: Option<f64>,
    header: Option<bool>,
    row_names: Option<bool>,
    decimal: Option<char>,
    /// The size that the grid has without this layer.
    size: Option<(u32, u32)>,
}

/// What is wrong with a file, and on which line if on one.
type Fault = (Option<usize>, Error);

fn fault(line: impl Into<Option<usize>>, cause: impl Into<String>) -> Fault {
    (line.into(), Error::invalid(cause))
}

impl Raster {
    /// With room for the values, if there can be such a grid.
    fn with_size(rows: usize, cols: usize) -> Result<Self, Fault> {
        let shape = Shape::new(rows.try_into().unwrap_or(u32::MAX), cols.try_into().unwrap_or(u32::MAX));
        shape.check().map_err(|why| fault(None, why))?;
        let memory = Memory::fixed(16) * shape.area().into();
        memory.check(|| format!("a layer of {rows} × {cols} cells")).map_err(|error| (None, error.into()))?;
        Ok(Self { shape, values: Vec::with_capacity(rows * cols), lines: Vec::new() })
    }

    fn read(path: &Path, bytes: &[u8], hints: &Hints) -> Result<Self> {
        let raster = picture::read(bytes).unwrap_or_else(|| {
            // Only a title or a header can hold letters, so their encoding does not matter.
            let (text, _) = as_text(bytes);
            let plain = Hints { header: Some(false), row_names: Some(false), decimal: Some('.'), ..*hints };
            let hints = if text.starts_with(WRITTEN_LAYER) { &plain } else { hints };
            if esri::is_grid(&text) { esri::read(&text) } else { table::read(&text, hints) }
        });
        raster.map_err(|(line, error)| error.in_file(path, line))
    }

    fn typed(node: Node) -> Result<Self> {
        let cols = node.items()?.next().map_or(Ok(0), |row| row.items().map(|row| row.len()))?;
        let mut raster = node.blame(Self::with_size(node.items()?.len(), cols).map_err(|(_, error)| error))?;
        for row in node.items()? {
            if row.items()?.len() != cols {
                return Err(row.place().fault(ragged(row.items()?.len(), cols)));
            }
            raster.lines.push(row.place().line);
            row.items()?.try_for_each(|number| number.number().map(|number| raster.values.push(number)))?;
        }
        Ok(raster)
    }
}

fn ragged(found: usize, wanted: usize) -> String {
    format!("this row has {}, and another has {wanted}", text::counted(found, "number"))
}

impl Hints {
    fn read(keys: &LayerFile<Node>, size: Option<(u32, u32)>) -> Result<Self> {
        let mark = |node: Node| {
            node.text()?
                .parse()
                .ok()
                .filter(|mark| ".,".contains(*mark))
                .map_or_else(|| node.refuse("\".\" or \",\""), Ok)
        };
        Ok(Self {
            no_data: keys.no_data.map(Node::number).transpose()?,
            header: keys.header.map(Node::truth).transpose()?,
            row_names: keys.row_names.map(Node::truth).transpose()?,
            decimal: keys.decimal.map(mark).transpose()?,
            size,
        })
    }
}

impl Landscape {
    /// Each entry of a table of layers. `size` is that of the grid without them.
    pub fn read_all(table: Option<Node>, model: &AnyModel, size: Option<(u32, u32)>) -> Result<Vec<Self>> {
        table.map_or(Ok(vec![]), Node::entries)?.into_iter().map(|entry| Self::read(entry, model, size)).collect()
    }

    fn read(node: Node, model: &AnyModel, size: Option<(u32, u32)>) -> Result<Self> {
        let layer = node.blame(text::find("layer", node.key, model.0.layers.iter().map(|layer| layer.name())))?;
        let (name, hints) = if node.is_table() {
            let keys = LayerFile::read(node)?;
            (
                keys.file.ok_or_else(|| node.place().fault("a layer given in `{ }` needs `file`"))?,
                Hints::read(&keys, size)?,
            )
        } else if node.text().is_ok() {
            (node, Hints { size, ..Hints::default() })
        } else {
            return Ok(Self { layer, raster: Raster::typed(node)?, place: node.place(), file: None });
        };
        let path = name.path()?;
        let raster = Raster::read(&path, &node.blame(super::read_whole(&path))?, &hints)?;
        let mut landscape = Self { layer, raster, place: node.place(), file: Some(path) };
        let Raster { values, shape, .. } = &mut landscape.raster;
        match (values.iter().position(|value| value.is_nan()), hints.no_data) {
            (Some(_), Some(filler)) => {
                values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = filler)
            }
            (Some(index), None) => {
                let cell = shape.cells().nth(index).unwrap_or(Cell::NOWHERE);
                let (key, name) = (node.key, name.text()?);
                let why = format!(
                    "it has no data. Give such cells a value, as in {key} = {{ file = {name:?}, no_data = 0 }}"
                );
                return Err(landscape.fault_at(cell, &why));
            }
            (None, _) => {}
        }
        Ok(landscape)
    }

    pub fn given(layer: usize, name: &str, numbers: &Layer<f64>) -> Result<Self> {
        let raster = Raster { shape: numbers.shape(), values: numbers.values().into(), lines: Vec::new() };
        let landscape = Self { layer, raster, place: Place { path: name.into(), line: 1 }, file: None };
        let gap = numbers.shape().cells().find(|&cell| !numbers[cell].is_finite());
        gap.map_or(Ok(()), |cell| Err(landscape.fault_at(cell, "it is not a finite number"))).map(|()| landscape)
    }

    pub fn size(&self) -> (u32, u32) {
        (self.raster.shape.rows(), self.raster.shape.cols())
    }

    /// Each cell with its number, if they cover the grid exactly.
    pub fn over(&self, shape: Shape) -> Result<impl Iterator<Item = (Cell, f64)>> {
        self.expect_size((shape.rows(), shape.cols()))?;
        Ok(shape.cells().zip(self.raster.values.iter().copied()))
    }

    pub fn expect_size(&self, (rows, cols): (u32, u32)) -> Result<()> {
        let own = self.size();
        (own == (rows, cols)).ok_or_else(|| {
            let (own_rows, own_cols) = (text::counted(own.0, "row"), text::counted(own.1, "column"));
            self.place.fault(format!("the layer has {own_rows} and {own_cols}, and the grid is {rows} × {cols} cells"))
        })
    }

    pub fn fault_at(&self, cell: Cell, why: &str) -> Error {
        let (path, line) =
            (self.file.as_ref().unwrap_or(&self.place.path), self.raster.lines.get(cell.row() as usize - 1));
        Error::Invalid(format!("the cell {cell}, in row {} and column {}: {why}", cell.row(), cell.col()))
            .in_file(path, line.copied())
    }

    /// Its rows, or a hash of them if it has more than `most_cells`.
    pub fn written(&self, most_cells: usize) -> Value {
        let (values, (rows, cols)) = (&self.raster.values, self.size());
        if values.len() <= most_cells {
            return values
                .chunks(cols as usize)
                .map(|row| row.iter().copied().map(text::json_number).collect::<Value>())
                .collect();
        }
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        values.iter().for_each(|value| hasher.update(&value.to_le_bytes()));
        format!("{rows} × {cols} numbers with the hash {:016x}", hasher.digest()).into()
    }
}
