//! Points and links on the screen, in braille: eight dots to a character.

use super::camera::{Shot, Zoom};
use crate::{
    Frame, Vector,
    pictures::paint::{DOTS, GROUND},
    terminal::palette::Palette,
};
use ratatui::{
    buffer::Buffer,
    layout::{Position, Rect},
    style::{Color, Style},
    symbols::Marker,
    widgets::{
        Widget,
        canvas::{Canvas, Context, Line, Points},
    },
};

/// Whether the actors are few enough to be told apart.
pub(super) fn can_draw(frame: &Frame, shot: Shot) -> bool {
    let in_view = f64::from(shot.rows * shot.cols) / f64::from(frame.shape.area());
    frame.shape.is_continuous() && frame.figure.dots.len() as f64 * in_view <= 40.0 * f64::from(shot.area.area())
}

/// Where a point of the world is, in dots from the corner of the shot.
fn place(shot: Shot, point: Vector) -> Vector {
    let dots_a_cell = match shot.zoom {
        Zoom::Near(size) => 4.0 * f64::from(size),
        Zoom::Far(side) => 2.0 / f64::from(side),
    };
    (point - Vector::new(shot.left.into(), shot.top.into())) * dots_a_cell
}

/// Draws the links on what is blank, and the actors too if they have points.
pub(super) fn draw(buffer: &mut Buffer, frame: &Frame, shot: Shot, with_actors: bool, palette: Palette) {
    let (area, figure) = (shot.area, &frame.figure);
    let (width, height) = (2.0 * f64::from(area.width), 4.0 * f64::from(area.height));
    let is_in_view = |at: &Vector| (0.0..width).contains(&at.x) && (0.0..height).contains(&at.y);
    let actors = || {
        let dots = figure.dots.iter().zip(&figure.marks).filter(|_| with_actors);
        dots.map(|(dot, &mark)| (place(shot, dot.point()), dot.heading(), &frame.legend.marks[usize::from(mark)]))
            .filter(|(at, ..)| is_in_view(at))
    };
    let characters_each = area.area() as usize / actors().count().max(1);
    let has_glyphs = characters_each >= 6
        && (matches!(shot.zoom, Zoom::Near(_)) || actors().all(|(_, heading, _)| heading.is_none()));
    // A canvas counts upward, and from the middle of its first dot.
    let on_canvas = |at: Vector| (at.x.floor(), height - 1.0 - at.y.floor());
    let line = |context: &mut Context, [from, to]: [Vector; 2], colour: u8| {
        let ((x1, y1), (x2, y2)) = (on_canvas(from), on_canvas(to));
        context.draw(&Line { x1, y1, x2, y2, color: Color::Indexed(colour) });
    };
    let links = |context: &mut Context| {
        figure
            .lines(area.area() as usize / 3)
            .for_each(|ends| line(context, ends.map(|end| place(shot, end)), DOTS + 2));
    };
    overlay(buffer, area, palette, links, |under| [" ", "·"].contains(&under));
    let strokes = |context: &mut Context| {
        for (at, heading, mark) in actors() {
            let tail = if has_glyphs { 6.0 } else { (characters_each as f64).min(2.5) };
            heading.into_iter().for_each(|heading| line(context, [at - heading * tail, at], mark.colour.ansi()));
            context.draw(&Points { coords: &[on_canvas(at)], color: Color::Indexed(mark.colour.ansi()) });
        }
    };
    overlay(buffer, area, palette, strokes, |_| true);
    for (at, _, mark) in actors().filter(|_| has_glyphs) {
        let (x, y) = (area.x + (at.x / 2.0) as u16, area.y + (at.y / 4.0) as u16);
        buffer.set_stringn(x, y, mark.glyph.encode_utf8(&mut [0; 4]), 1, palette.on(mark.colour.ansi(), GROUND).bold());
    }
}

/// Paints in braille, and keeps the ground and whatever may not be covered.
fn overlay(
    buffer: &mut Buffer,
    area: Rect,
    palette: Palette,
    paint: impl Fn(&mut Context),
    may_cover: impl Fn(&str) -> bool,
) {
    let (mut painted, last) =
        (Buffer::empty(area), |characters: u16, dots: f64| [0.0, f64::from(characters) * dots - 1.0]);
    let canvas =
        Canvas::default().marker(Marker::Braille).x_bounds(last(area.width, 2.0)).y_bounds(last(area.height, 4.0));
    canvas.paint(paint).render(area, &mut painted);
    for at in area.positions().filter(|&at: &Position| painted[at].symbol() != " ") {
        if may_cover(buffer[at].symbol()) {
            let ink = if palette.has_colour { Style::new().fg(painted[at].fg) } else { Style::new() };
            buffer[at].set_symbol(painted[at].symbol()).set_style(ink);
        }
    }
}
