//! The valley, drawn large enough to show stacks, wounds and odds. Its frame is the cliff.

use super::{
    Session,
    controls::Controls,
    outlook::{arrow, percent},
};
use crate::{
    Actor, Cell, Colour, Health, Species,
    pictures::paint::{DOTS, GROUND},
    terminal::{palette::Palette, widgets::scrolled},
    valley::{Direction, Move, PENGUINS, PLAYER},
};
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
    style::Style,
    text::{Line, Span},
    widgets::{Block, BorderType, Borders, Widget},
};

const ROCK: u8 = 238;
const HURT: u8 = 52;
const NOTES: u8 = 250;
/// A cell of at least so many lines shows figures, and not just letters.
const LARGE: u16 = 4;

/// The lines of a cell, which is twice as many columns wide: as many as let the whole valley fit, and at least 2.
fn cell_height(session: &Session, room: Size) -> u16 {
    let ((rows, cols), inner) = (session.game.size(), |side: u16| u32::from(side.saturating_sub(2)));
    (inner(room.height) / rows).min(inner(room.width) / (2 * cols)).clamp(2, 7) as u16
}

/// The columns that it takes of some room.
pub(super) fn width_in(session: &Session, room: Size) -> u16 {
    (2 * u32::from(cell_height(session, room)) * session.game.size().1 + 2).min(room.width.into()) as u16
}

pub(super) fn draw(buffer: &mut Buffer, area: Rect, session: &Session, controls: &Controls, palette: Palette) {
    let (inner, (rows, cols)) = (Block::bordered().inner(area), session.game.size());
    let player = session.player().unwrap_or(Cell::new(1, 1));
    let (height, width) = (cell_height(session, area.as_size()), 2 * cell_height(session, area.as_size()));
    let (down, across) = (u32::from(inner.height / height).min(rows), u32::from(inner.width / width).min(cols));
    let (top, left) = (scrolled(player.row() as u32 - 1, down, rows), scrolled(player.col() as u32 - 1, across, cols));
    let sides = [
        (top == 0, Borders::TOP),
        (top + down == rows, Borders::BOTTOM),
        (left == 0, Borders::LEFT),
        (left + across == cols, Borders::RIGHT),
    ];
    let cliffs = sides.into_iter().filter(|side| side.0).fold(Borders::NONE, |all, side| all | side.1);
    let frame = Rect { width: across as u16 * width + 2, height: down as u16 * height + 2, ..area }.intersection(area);
    Block::bordered().border_type(BorderType::LightDoubleDashed).border_style(palette.faint()).render(frame, buffer);
    Block::new().borders(cliffs).border_type(BorderType::Thick).border_style(palette.faint()).render(frame, buffer);
    let board = Board { session, controls, palette, player, height };
    for (row, col) in (0..down).flat_map(|row| (0..across).map(move |col| (row, col))) {
        let place = Rect::new(inner.x + col as u16 * width, inner.y + row as u16 * height, width, height);
        let (ground, lines) = board.picture(Cell::new((top + row + 1) as i32, (left + col + 1) as i32));
        buffer.set_style(place, palette.on(NOTES, ground));
        let margin = height.saturating_sub(lines.len().max(2) as u16) / 2;
        for (line, row) in lines.into_iter().zip(place.rows().skip(margin.into())) {
            let indent = width.saturating_sub(line.width() as u16) / 2;
            line.render(Rect { x: row.x + indent, width: width - indent, ..row }, buffer);
        }
    }
}

struct Board<'a> {
    session: &'a Session,
    controls: &'a Controls,
    palette: Palette,
    player: Cell,
    height: u16,
}

impl Board<'_> {
    /// The colour of a cell's ground, and the lines on it.
    fn picture(&self, cell: Cell) -> (u8, Vec<Line<'static>>) {
        let Self { session, controls, palette, player, height } = *self;
        if session.game.has_protrusion(cell) {
            return (ROCK, (0..height).map(|line| format!("/{}\\", "**".repeat(line.into())).into()).collect());
        }
        let hurt = session.hurt.iter().filter(|hurt| hurt.0 == cell).map(|hurt| hurt.1).max();
        let step = Move::ALL.into_iter().find(|&step| session.spot_after(step) == Some(cell));
        let ground = if hurt.is_some() { HURT } else { GROUND + ((cell.row() + cell.col()) % 2) as u8 };
        let (glyph, style) = self.look(PLAYER);
        let mut lines = match step {
            _ if cell == player && session.game.grid().count(PLAYER) == 0 => {
                self.figure(" x ", "/X\\", palette.ink(Colour::Red).bold().reversed())
            }
            _ if cell == player => self.figure(" o ", &format!("/{glyph}\\"), style.reversed()),
            Some(Move::Step(way)) if step == controls.step => {
                vec![Line::styled(format!("{}{glyph}", arrow(way)), style)]
            }
            _ if session.game.penguins_on(cell) > 0 => self.penguins(cell),
            _ if hurt == Some(true) => vec!["†".into()],
            _ => vec![Span::styled("·", palette.on(DOTS, ground)).into()],
        };
        let shows_odds = controls.shows_odds && controls.step.is_none() && session.outcome().is_none();
        if let Some(step) = step.filter(|_| shows_odds) {
            lines.truncate(usize::from(height) - 1);
            lines.push(percent(session.best_chance(step, None)).replace("100%", "safe").into());
        }
        (ground, lines)
    }

    fn look(&self, species: Species) -> (char, Style) {
        let mark = self.session.game.model().0.legend.own_mark(species.number() as u8);
        (mark.glyph, self.palette.ink(mark.colour).bold())
    }

    /// On a small cell, only the letter in the middle of the body.
    fn figure(&self, head: &str, body: &str, style: Style) -> Vec<Line<'static>> {
        let lines =
            if self.height >= LARGE { vec![head.into(), body.into()] } else { vec![format!(" {} ", &body[1..2])] };
        lines.into_iter().map(|line: String| Span::styled(line, style).into()).collect()
    }

    /// Those who would follow the chosen fish are in reverse. Under them are the throws that would hurt, or else wounds.
    fn penguins(&self, cell: Cell) -> Vec<Line<'static>> {
        let (session, view, is_large) = (self.session, self.session.game.view(), self.height >= LARGE);
        let is_lured =
            |&penguin: &Actor| self.controls.fish.is_some_and(|fish| fish.species() == view.species(penguin));
        let (mut all, room) =
            (Vec::from_iter(view.on(cell, PENGUINS)), if is_large { (2 * self.height - 1) / 3 } else { 3 });
        all.sort_by_key(|penguin| (!is_lured(penguin), view.get::<Health>(*penguin).get()));
        let shown = &all[..if all.len() > room.into() { 1 } else { all.len() }];
        let (mut heads, mut bodies, mut wounds) = (Line::default(), Line::default(), Line::default());
        for penguin in shown {
            let ((glyph, style), health) = (self.look(view.species(*penguin)), view.get::<Health>(*penguin).get());
            let style = if is_lured(penguin) { style.reversed() } else { style };
            let wound = if health < session.game.params().penguin_health {
                char::from_digit(health, 10).unwrap_or('-')
            } else {
                ' '
            };
            heads.push_span(Span::styled("(o>", style));
            bodies.push_span(Span::styled(if is_large { format!("/{glyph})") } else { glyph.into() }, style));
            wounds.push_span(if is_large { format!(" {wound} ") } else { wound.into() });
        }
        let spot = self.controls.step.and_then(|step| session.spot_after(step));
        let (is_a_threat, red) =
            (spot.is_some_and(|spot| (spot - cell).length_squared() == 1), self.palette.ink(Colour::Red).bold());
        let more = (shown.len() < all.len())
            .then(|| if all.len() > 9 && !is_large { "×+".into() } else { format!("×{}", all.len()) });
        for after in more.map(Span::from).into_iter().chain(is_a_threat.then(|| Span::styled("!", red))) {
            [&mut heads, &mut wounds].into_iter().for_each(|line| line.push_span(" ".repeat(after.width())));
            bodies.push_span(after);
        }
        let blocked =
            Direction::ALL.into_iter().filter(|&way| is_lured(&all[0]) && session.beyond(cell, way).is_none());
        let blocked = Some(String::from_iter(blocked.map(arrow))).filter(|arrows| !arrows.is_empty());
        let mut lines = Vec::from_iter(is_large.then_some(heads).into_iter().chain([bodies, wounds]));
        lines.truncate(usize::from(self.height) - usize::from(blocked.is_some()));
        lines.into_iter().chain(blocked.map(|arrows| Span::styled(arrows, red).into())).collect()
    }
}
