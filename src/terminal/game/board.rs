//! The valley, drawn large enough to show stacks, wounds and odds. Its frame is the cliff.

use super::{Session, controls::Controls};
use crate::{
    Cell, Colour, Health, Species,
    engine::Meaning,
    pictures::paint::{DOTS, GROUND},
    terminal::{palette::Palette, widgets::scrolled},
    valley::{Direction, Move, PENGUINS, PLAYER},
};
use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::Style,
    widgets::{Block, BorderType, Borders, Widget},
};

const WIDTH: u16 = 4;
const ROCK: u8 = 238;
const HURT: u8 = 52;

/// The size that shows the whole valley.
pub(super) fn full_size(session: &Session) -> (u32, u32) {
    let (rows, cols) = session.game.size();
    (cols * u32::from(WIDTH) + 2, rows * 2 + 2)
}

pub(super) fn draw(buffer: &mut Buffer, area: Rect, session: &Session, controls: &Controls, palette: Palette) {
    let (inner, (rows, cols)) = (Block::bordered().inner(area), session.game.size());
    let player = session.player().unwrap_or(Cell::new(1, 1));
    let (down, across) = (u32::from(inner.height / 2).min(rows), u32::from(inner.width / WIDTH).min(cols));
    let (top, left) = (scrolled(player.row() as u32 - 1, down, rows), scrolled(player.col() as u32 - 1, across, cols));
    let sides = [
        (top == 0, Borders::TOP),
        (top + down == rows, Borders::BOTTOM),
        (left == 0, Borders::LEFT),
        (left + across == cols, Borders::RIGHT),
    ];
    let cliffs = sides.into_iter().filter(|side| side.0).fold(Borders::NONE, |all, side| all | side.1);
    let frame = Rect { width: across as u16 * WIDTH + 2, height: down as u16 * 2 + 2, ..area }.intersection(area);
    Block::bordered().border_type(BorderType::LightDoubleDashed).border_style(palette.faint()).render(frame, buffer);
    Block::new().borders(cliffs).border_type(BorderType::Thick).border_style(palette.faint()).render(frame, buffer);
    for (row, col) in (0..down).flat_map(|row| (0..across).map(move |col| (row, col))) {
        let cell = Cell::new((top + row + 1) as i32, (left + col + 1) as i32);
        for (line, (text, style)) in (0..).zip(picture(cell, player, session, controls, palette)) {
            buffer.set_stringn(
                inner.x + col as u16 * WIDTH,
                inner.y + row as u16 * 2 + line,
                format!("{text:4}"),
                WIDTH.into(),
                style,
            );
        }
        // Each letter of a mixed stack has its own colour.
        for x in (0..WIDTH).map(|letter| inner.x + col as u16 * WIDTH + letter) {
            let shown = &mut buffer[(x, inner.y + row as u16 * 2)];
            let penguins = &session.game.model().0.legend.marks[1..4];
            if let Some(mark) = penguins.iter().find(|mark| shown.symbol().starts_with(mark.glyph)) {
                shown.set_style(palette.ink(mark.colour));
            }
        }
    }
}

/// The two lines of one cell.
fn picture(cell: Cell, player: Cell, session: &Session, controls: &Controls, palette: Palette) -> [(String, Style); 2] {
    let (game, view) = (&session.game, session.game.view());
    if game.has_protrusion(cell) {
        return [(" /\\".into(), palette.on(250, ROCK)), ("/**\\".into(), palette.on(250, ROCK))];
    }
    let hurt = session.hurt.iter().filter(|hurt| hurt.0 == cell).map(|hurt| hurt.1).max();
    let ground = if hurt.is_some() { HURT } else { GROUND + ((cell.row() + cell.col()) % 2) as u8 };
    let look = |species: Species| {
        let legend = &game.model().0.legend;
        let mark =
            &legend.marks[usize::from(legend.mark_of(Meaning::Actor(species.number() as u8)).unwrap_or_default())];
        (mark.glyph, palette.on(mark.colour.ansi(), ground).bold())
    };
    let step = Move::ALL.into_iter().find(|step| matches!(step, Move::Step(way) if player + way.offset() == cell));
    let mut lines = [(String::from(" ·"), palette.on(DOTS, ground)), (String::new(), palette.on(250, ground))];
    if let Some(first) = view.on(cell, PENGUINS).next() {
        let ((glyph, style), count) = (look(view.species(first)), view.count_on(cell, PENGUINS));
        let letters: String = view.on(cell, PENGUINS).take(3).map(|penguin| look(view.species(penguin)).0).collect();
        lines[0] = (
            if count <= 3 {
                format!(" {letters}")
            } else {
                format!("{glyph}×{}", if count > 99 { "++".into() } else { count.to_string() })
            },
            style,
        );
        let healths = view.on(cell, PENGUINS).map(|penguin| view.get::<Health>(penguin).get());
        let wounded = |health: u32| {
            if health < game.params().penguin_health { char::from_digit(health, 10).unwrap_or('-') } else { ' ' }
        };
        lines[1].0 = format!(
            " {}",
            if count <= 3 {
                healths.map(wounded).collect()
            } else {
                healths.min().map(wounded).unwrap_or(' ').to_string()
            }
        );
    } else if hurt == Some(true) {
        lines[0] = (" †".into(), palette.on(250, ground));
    }
    let (glyph, style) = look(PLAYER);
    if cell == player {
        let is_alive = view.count(PLAYER) > 0;
        lines[0] = if is_alive {
            (format!(" {glyph}"), style.reversed())
        } else {
            (" X".into(), palette.on(Colour::Red.ansi(), ground).bold().reversed())
        };
        lines[1].1 = lines[0].1;
    } else if let Some(Move::Step(way)) = step.filter(|_| step == controls.step) {
        lines[0] = (format!("{}{glyph}", arrow(way)), style);
    }
    if let Some(step) =
        step.or((cell == player).then_some(Move::Stand)).filter(|_| controls.shows_odds && session.outcome().is_none())
    {
        lines[1].0 = percent(session.best_chance(step)).replace("100%", "safe");
    }
    lines
}

pub(super) fn arrow(way: Direction) -> char {
    ['↑', '→', '↓', '←'][way as usize]
}

/// Never rounded to 0 or 100 unless it is so.
pub(super) fn percent(chance: f64) -> String {
    let (least, most) = (f64::from(chance > 0.0), 100.0 - f64::from(chance < 1.0));
    format!("{:3.0}%", (100.0 * chance).clamp(least, most))
}
