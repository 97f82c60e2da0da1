//! ESRI's ASCII grids: keys with their values, and then the numbers, whose lines may break anywhere.

use super::{Fault, Raster, fault};
use crate::text;

const KEYS: [&str; 10] =
    ["ncols", "nrows", "nodata_value", "xllcorner", "xllcenter", "yllcorner", "yllcenter", "cellsize", "dx", "dy"];

/// The format's own, where a file names none.
const NO_DATA: f64 = -9999.0;

fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !super::super::document::is_fence(line));
    lines.flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word)))
}

fn key(word: &str) -> Option<usize> {
    KEYS.iter().position(|key| key.eq_ignore_ascii_case(word))
}

pub(super) fn is_grid(text: &str) -> bool {
    let mut words = words(text).map(|(_, word)| word);
    words.next().and_then(key).is_some() && words.next().is_some_and(|word| key(word).is_none())
}

/// The format has no thousands marks, so a comma is a decimal one.
fn number((line, word): (usize, &str)) -> Result<f64, Fault> {
    let number =
        word.parse().or_else(|_| word.replace(',', ".").parse()).ok().filter(|number: &f64| !number.is_infinite());
    number.ok_or_else(|| fault(line, format!("`{}` is not a finite number", text::shortened(word))))
}

pub(super) fn read(text: &str) -> Result<Raster, Fault> {
    let (mut words, mut header) = (words(text).peekable(), [None; KEYS.len()]);
    while let Some((line, place)) = words.peek().and_then(|&(line, word)| Some((line, key(word)?))) {
        header[place] = Some(number(words.nth(1).ok_or_else(|| fault(line, "the grid ends in its header"))?)?);
    }
    let [cols, rows, no_data, ..] = header;
    let side = |side: Option<f64>| side.filter(|side| side.fract() == 0.0).map(|side| side as usize);
    let (rows, cols) =
        side(rows).zip(side(cols)).ok_or_else(|| fault(None, "an ESRI grid needs whole `ncols` and `nrows`"))?;
    let (mut raster, no_data) = (Raster::with_size(rows, cols)?, no_data.unwrap_or(NO_DATA));
    for word in words.by_ref().take(rows * cols) {
        raster.lines.extend(raster.values.len().is_multiple_of(cols).then_some(word.0));
        let value = number(word)?;
        // A grid of 32-bit floats spells its least number to other digits in the header than in the cells.
        let is_gap = value == no_data || no_data.abs() > 1e30 && (value / no_data - 1.0).abs() < 1e-5;
        raster.values.push(if is_gap { f64::NAN } else { value });
    }
    match raster.values.len() + words.count() {
        found if found == rows * cols => Ok(raster),
        found => Err(fault(
            None,
            format!("its header says {rows} rows of {cols}, and it has {}", text::counted(found, "number")),
        )),
    }
}
