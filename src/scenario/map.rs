//! A world drawn in glyphs.

use super::document::{Node, Place};
use crate::{Cell, Result, Shape, engine::Legend};

#[derive(Clone, Debug)]
pub(super) struct Map {
    pub shape: Shape,
    /// For each cell in reading order, its place among the legend's marks.
    pub marks: Vec<u8>,
    /// Where its first row is written.
    pub place: Place,
}

impl Map {
    pub fn read(node: Node, legend: &Legend) -> Result<Self> {
        let (text, place) = node.lines()?;
        let mut rows = text.lines().enumerate().filter(|(_, row)| !row.trim().is_empty()).peekable();
        let (first, mut marks, mut size) = (rows.peek().map_or(0, |(line, _)| *line), Vec::new(), (0, 0));
        for (line, row) in rows {
            let (before, fault) = (marks.len(), |cause| place.below(line).fault(cause));
            for glyph in row.chars().filter(|glyph| !glyph.is_whitespace()) {
                let mark = legend.marks.iter().position(|mark| mark.glyph == glyph).ok_or_else(|| {
                    let known: Vec<_> =
                        legend.marks.iter().map(|mark| format!("`{}` {}", mark.glyph, mark.name)).collect();
                    fault(format!(
                        "the map has the unknown glyph `{glyph}`; the glyphs, whose case matters, are {}",
                        known.join(", ")
                    ))
                })?;
                marks.push(mark as u8);
            }
            let cols = (marks.len() - before) as u32;
            if size.0 > 0 && cols != size.1 {
                return Err(fault(format!(
                    "the map is ragged: this row has {cols} cells, and the first has {}",
                    size.1
                )));
            }
            size = (size.0 + 1, cols);
        }
        let shape = Shape::new(size.0, size.1);
        shape.check().map_err(|why| node.place().fault(why))?;
        Ok(Self { shape, marks, place: place.below(first) })
    }

    pub fn size(&self) -> (u32, u32) {
        (self.shape.rows(), self.shape.cols())
    }

    pub fn place_of(&self, cell: Cell) -> Place {
        self.place.below(cell.row() as usize - 1)
    }
}
