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

/// The nearest of the colour cube, or of the greys where it is very dark.
fn nearest(colour: [f32; 3]) -> u8 {
    let level = |value: f32| if value < 60.0 { 0 } else { (((value - 35.0) / 40.0) as u8).clamp(1, 5) };
    match colour.map(level) {
        [0, 0, 0] => GROUND + (colour.iter().sum::<f32>() / 60.0) as u8,
        [red, green, blue] => 16 + 36 * red + 6 * green + blue,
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

/// What a square of cells looks like from afar.
pub(crate) struct Patch {
    pub colour: u8,
    /// The commonest mark that is not the empty one, if any is there.
    pub mark: u8,
}

/// The square of this side whose top left cell, counted from 0, is on the grid.
pub(crate) fn patch(frame: &Frame, top: u32, left: u32, side: u32) -> Patch {
    // A sample of 8 × 8 tells as much as the eye can, and keeps a huge world quick to draw.
    let along = |from: u32, end: u32| (from..end.min(from + side)).step_by(side.div_ceil(8) as usize);
    let (mut seen, mut cells, mut first_shaded) = ([0u8; 64], 0, None);
    for row in along(top, frame.shape.rows()) {
        for index in along(left, frame.shape.cols()).map(|col| (row * frame.shape.cols() + col) as usize) {
            (seen[cells], cells) = (frame.marks[index], cells + 1);
            first_shaded = first_shaded.or(Some(index));
        }
    }
    let (mut sum, mut filled, mut leader, mut lead) = ([0.0; 3], 0.0, 0, 0);
    for &mark in seen[..cells].iter().filter(|&&mark| mark != 0) {
        let colour = rgb(frame.legend.marks[usize::from(mark)].colour.ansi());
        sum = std::array::from_fn(|channel| sum[channel] + f32::from(colour[channel]));
        filled += 1.0;
        (leader, lead) = if lead == 0 || mark == leader { (mark, lead + 1) } else { (leader, lead - 1) };
    }
    let behind = ground(frame, first_shaded.unwrap_or_default());
    if filled == 0.0 {
        return Patch { colour: behind, mark: 0 };
    }
    // The root lifts sparse crowds into sight.
    let (cover, behind): (f32, _) = ((filled / cells as f32).sqrt(), rgb(behind));
    let blend =
        std::array::from_fn(|channel| cover * sum[channel] / filled + (1.0 - cover) * f32::from(behind[channel]));
    Patch { colour: nearest(blend), mark: leader }
}
