//! The colours of a world's cells, as numbers among a terminal's 256. The viewer and the GIF share them.
//!
//! A world brings its own dark ground, so it looks the same on any terminal.

use crate::{Colour, Frame, engine::Legend};

pub(crate) const GROUND: u8 = 234;
pub(crate) const DOTS: u8 = 239;

const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];

/// For the colours from 16 up, which users' themes leave alone.
pub(crate) fn rgb(colour: u8) -> [u8; 3] {
    match colour.saturating_sub(16) {
        cube @ ..216 => [cube / 36, cube / 6 % 6, cube % 6].map(|level| LEVELS[usize::from(level)]),
        grey => [8 + 10 * (grey - 216); 3],
    }
}

/// The nearest of the colour cube, or of the greys if it is one.
fn nearest(colour: [f32; 3]) -> u8 {
    let [red, green, blue] =
        colour.map(|value| if value < 48.0 { 0 } else { (((value - 35.0) / 40.0) as u8).clamp(1, 5) });
    if colour[0] == colour[1] && colour[1] == colour[2] {
        232 + (colour[0] / 10.5) as u8 % 24
    } else {
        16 + 36 * red + 6 * green + blue
    }
}

/// A shade from 1 to [`Legend::SHADES`], dark enough for a glyph to show on it.
pub(crate) fn tint(colour: Colour, shade: u8) -> u8 {
    let deep = match colour {
        Colour::Green => 22,
        Colour::Sky => 24,
        Colour::Blue => 18,
        Colour::Orange => 94,
        Colour::Red => 88,
        Colour::Pink => 89,
        Colour::Yellow => 58,
        Colour::Grey => 241,
    };
    if shade < Legend::SHADES { GROUND + 2 * shade - 1 } else { deep }
}

/// What is behind the glyph of a cell.
pub(crate) fn ground(frame: &Frame, index: usize) -> u8 {
    let Some(shade) = frame.shades.get(index).and_then(|shade| shade.checked_sub(1)) else { return GROUND };
    tint(frame.legend.tints[usize::from(shade / Legend::SHADES)].colour, shade % Legend::SHADES + 1)
}

/// What a square of cells looks like from afar: one of those on it, so that a crowd is a speckle in its true
/// proportions, and brighter the fuller the square is.
pub(crate) struct Patch {
    pub colour: u8,
    /// The empty mark only if nobody is there.
    pub mark: u8,
}

/// The square of this side whose top left cell, counted from 0, is on the grid.
pub(crate) fn patch(frame: &Frame, top: u32, left: u32, side: u32) -> Patch {
    // A sample of 8 × 8 tells as much as the eye can, and keeps a huge world quick to draw.
    let along = |from: u32, end: u32| (from..end.min(from + side)).step_by(side.div_ceil(8) as usize);
    let index = |row: u32, col: u32| (row * frame.shape.cols() + col) as usize;
    let (mut found, mut filled, mut cells) = ([0; 64], 0, 0);
    for row in along(top, frame.shape.rows()) {
        for col in along(left, frame.shape.cols()) {
            found[filled] = frame.marks[index(row, col)];
            (filled, cells) = (filled + usize::from(found[filled] != 0), cells + 1);
        }
    }
    let mark = found[filled / 2];
    if mark == 0 {
        return Patch { colour: ground(frame, index(top, left)), mark };
    }
    let (colour, brightness) =
        (frame.legend.marks[usize::from(mark)].colour.ansi(), 0.4 + 0.6 * (filled as f32 / cells as f32).sqrt());
    Patch { colour: nearest(rgb(colour).map(|channel| brightness * f32::from(channel))), mark }
}
