//! The world on the screen: glyphs up close, and a picture of density from afar.

use super::{
    camera::{Shot, Zoom},
    dots,
};
use crate::{
    Cell, Frame,
    engine::{Fate, Flash, Meaning},
    pictures::paint::{self, DOTS, GROUND},
    terminal::palette::Palette,
};
use ratatui::{buffer::Buffer, layout::Rect, style::Style};

/// What stands for a tint where there is no colour.
pub(super) const SHADE: char = '░';

pub(super) fn draw(buffer: &mut Buffer, frame: &Frame, shot: Shot, cursor: Option<Cell>, palette: Palette) {
    let has_dots = dots::can_draw(frame, shot);
    match shot.zoom {
        _ if has_dots => draw_ground(buffer, frame, shot, palette),
        Zoom::Near(size) => draw_cells(buffer, frame, shot, size, palette),
        Zoom::Far(side) => draw_density(buffer, frame, shot, side, palette),
    }
    if has_dots || !frame.figure.links.is_empty() {
        dots::draw(buffer, frame, shot, has_dots, palette);
    }
    if let Some(place) = cursor.and_then(|cell| shot.place_of(cell)) {
        buffer.set_style(place, if palette.has_colour { palette.on(16, 231).bold() } else { Style::new().reversed() });
    }
}

/// The layers alone, a colour to a character.
fn draw_ground(buffer: &mut Buffer, frame: &Frame, shot: Shot, palette: Palette) {
    for at in shot.area.positions() {
        let Some(index) =
            shot.cell_at(at).filter(|&cell| frame.shape.contains(cell)).map(|cell| frame.shape.index(cell))
        else {
            continue;
        };
        let (mark, ground) = (frame.mark(index), paint::ground(frame, index));
        match mark.meaning {
            Meaning::Value { .. } | Meaning::Remains(_) => {
                buffer[at].set_char(mark.glyph).set_style(palette.on(mark.colour.ansi(), ground))
            }
            _ => buffer[at]
                .set_char(if ground == GROUND || palette.has_colour { ' ' } else { SHADE })
                .set_style(palette.on(DOTS, ground)),
        };
    }
}

fn draw_cells(buffer: &mut Buffer, frame: &Frame, shot: Shot, size: u32, palette: Palette) {
    for (row, col) in (1..=shot.rows).flat_map(|row| (1..=shot.cols).map(move |col| (row, col))) {
        let cell = Cell::new((shot.top + row) as i32, (shot.left + col) as i32);
        let (Some(place), index) = (shot.place_of(cell), frame.shape.index(cell)) else { continue };
        let (mark, ground) = (frame.mark(index), paint::ground(frame, index));
        let (glyph, style) = match mark.meaning {
            Meaning::Empty if ground == GROUND => ('·', palette.on(DOTS, ground)),
            Meaning::Empty => (if palette.has_colour { ' ' } else { SHADE }, palette.on(DOTS, ground)),
            _ => (mark.glyph, palette.on(16, mark.colour.ansi()).bold()),
        };
        buffer.set_style(place, style);
        let (x, y) = (place.x + (size as u16 - 1), place.y + (size as u16 - 1) / 2);
        buffer.set_stringn(x, y, glyph.encode_utf8(&mut [0; 4]), 2, Style::new());
    }
    for &flash in frame.flashes_on_cells() {
        let cell =
            Cell::new((flash.cell / frame.shape.cols() + 1) as i32, (flash.cell % frame.shape.cols() + 1) as i32);
        let Some(place) = shot.place_of(cell) else { continue };
        let (sign, style) = flash_sign(frame, flash, palette);
        let half = Rect { x: place.x + size as u16, width: size as u16, ..place };
        buffer.set_style(half, style);
        buffer.set_string(half.x + half.width / 2, half.y + (half.height - 1) / 2, sign, style);
    }
}

/// What stands beside a glyph where there has been a birth or a death.
pub(super) fn flash_sign(frame: &Frame, flash: Flash, palette: Palette) -> (&'static str, Style) {
    let style = if palette.has_colour { palette.on(16, frame.colour_of(flash)) } else { Style::new().reversed() };
    (if flash.fate == Fate::Born { "+" } else { "×" }, style.bold())
}

fn draw_density(buffer: &mut Buffer, frame: &Frame, shot: Shot, side: u32, palette: Palette) {
    for at in shot.area.positions() {
        let (top, left) =
            (shot.top + u32::from(at.y - shot.area.y) * 2 * side, shot.left + u32::from(at.x - shot.area.x) * side);
        let upper = paint::patch(frame, top, left, side);
        let lower = (top + side < frame.shape.rows()).then(|| paint::patch(frame, top + side, left, side));
        if palette.has_colour {
            buffer[at].set_char('▀').set_style(palette.on(upper.colour, lower.map_or(GROUND, |lower| lower.colour)));
        } else {
            let mark = if upper.mark == 0 { lower.map_or(0, |lower| lower.mark) } else { upper.mark };
            let blank = if upper.colour == GROUND { '·' } else { SHADE };
            let glyph = if mark == 0 { blank } else { frame.legend.marks[usize::from(mark)].glyph };
            buffer.set_stringn(at.x, at.y, glyph.encode_utf8(&mut [0; 4]), 1, Style::new());
        }
    }
}
