//! The game's screen: the board, and beside it what happened, what to do now, and hints.

use super::{
    Session,
    board::{self, arrow, percent},
    controls::Controls,
};
use crate::{
    Colour,
    terminal::{
        palette::Palette,
        widgets::{key_line, key_table, popup},
    },
    text,
    valley::{Direction, Fish, Move, Play, Throw},
};
use ratatui::{
    buffer::Buffer,
    layout::{
        Constraint::{Fill, Length},
        Layout,
    },
    style::Stylize,
    text::{Line, Span},
    widgets::{Paragraph, Widget, Wrap},
};

const PANEL: u16 = 29;

pub(super) fn draw(buffer: &mut Buffer, session: &Session, controls: &Controls, palette: Palette) {
    let (game, screen) = (&session.game, buffer.area);
    let [title, middle, keys] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(screen);
    let room = if screen.width >= 2 * PANEL { screen.width - PANEL - 1 } else { screen.width };
    let width = board::full_size(session).0.min(room.into()) as u16;
    let [valley, panel] =
        Layout::horizontal([Length(width), Fill(1)]).spacing(u16::from(width < screen.width)).areas(middle);
    let undone = if game.was_undone { "  undo used" } else { "" };
    let facts = format!("  {}  turn {}  seed {}{undone}", session.penguins_left(), game.tick(), game.grid().seed());
    Line::from(vec!["The valley".bold(), facts.into()]).render(title, buffer);
    board::draw(buffer, valley, session, controls, palette);
    Paragraph::new(side(session, controls, palette)).wrap(Wrap { trim: false }).render(panel, buffer);
    let all_keys = [
        ("h", "hint"),
        ("o", "odds"),
        ("u", "undo"),
        ("r", "retry"),
        ("d", "new deal"),
        ("^S", "save"),
        ("?", "help"),
        ("q", "quit"),
    ];
    controls
        .notice
        .clone()
        .map_or_else(|| key_line(&all_keys, palette), |notice| notice.bold().into())
        .render(keys, buffer);
    if controls.shows_help {
        popup(buffer, screen, "How to play", help(), palette);
    }
}

fn side(session: &Session, controls: &Controls, palette: Palette) -> Vec<Line<'static>> {
    let game = &session.game;
    let mut lines = vec![Line::default()];
    for (fish, mark) in Fish::ALL.into_iter().zip(&game.model().0.legend.marks[1..]) {
        let count = format!(" {:9}{:>3}", mark.name, game.grid().count(fish.species()));
        lines.push(vec![Span::styled(mark.glyph.to_string(), palette.ink(mark.colour).bold()), count.into()].into());
    }
    lines.push(Line::default());
    if game.tick() == 0 && session.news.is_empty() {
        lines.push("You are @. Keep away from the penguins, and lure them into rock or the cliff with fish until none is left.".into());
    }
    lines.extend(session.news.iter().cloned().map(Line::from));
    lines.push(Line::default());
    if let Some(outcome) = session.outcome() {
        let (banner, colour) = match outcome.name() {
            "won" => ("YOU WON", Colour::Green),
            "lost" => ("YOU LOST", Colour::Red),
            _ => ("TIME IS UP", Colour::Grey),
        };
        lines.push(Line::styled(format!("{banner:^24}"), palette.ink(colour).bold().reversed()));
        lines.push(
            format!("after {}{},", text::counted(game.tick(), "turn"), if game.was_undone { " with undo" } else { "" })
                .into(),
        );
        lines.extend([format!("seed {}.", game.grid().seed()).into(), Line::default()]);
        lines.extend(key_table(&[("d", "new deal"), ("r", "retry this one"), ("u", "undo"), ("q", "quit")]));
        return lines;
    }
    lines.extend(prompt(session, controls, palette));
    if let Some(play @ Play { step, throw }) = controls.hint {
        let chance = percent(game.survival_chance(play).unwrap_or_default());
        let hint = format!(
            "Hint: {}, then {} fish {}. You survive the turn {} of the time.",
            step.name(),
            throw.fish.letter(),
            throw.direction.name(),
            chance.trim()
        );
        lines.extend([Line::default(), Line::styled(hint, palette.ink(Colour::Green))]);
    }
    lines
}

/// What to press now, with the chance to survive each choice if the odds are on.
fn prompt(session: &Session, controls: &Controls, palette: Palette) -> Vec<Line<'static>> {
    let chance = |step, fish, direction| {
        session.game.survival_chance(Play { step, throw: Throw { fish, direction } }).unwrap_or_default()
    };
    let (ask, how, odds): (_, _, Vec<(char, f64)>) = match (controls.step, controls.fish) {
        (None, _) => {
            let sign = |step| if let Move::Step(way) = step { arrow(way) } else { 'x' };
            (
                "1. Move".into(),
                "arrows or n e s w; x stands",
                Move::ALL.map(|step| (sign(step), session.best_chance(step))).into(),
            )
        }
        (Some(step), None) => {
            let best = |fish| Direction::ALL.map(|way| chance(step, fish, way)).into_iter().fold(0.0, f64::max);
            (
                format!("2. After {}, which fish?", step.name()),
                "g, m or k",
                Fish::ALL.map(|fish| (fish.letter(), best(fish))).into(),
            )
        }
        (Some(step), Some(fish)) => {
            let odds = Direction::ALL.map(|way| (arrow(way), chance(step, fish, way)));
            (format!("3. Throw the {} fish", fish.letter()), "arrows or n e s w", odds.into())
        }
    };
    let odds: Vec<String> =
        odds.into_iter().map(|(sign, chance)| format!("{sign}{}", percent(chance).trim())).collect();
    let enter = if controls.hint.is_some() { "Enter takes the hint" } else { "Enter: the computer plays" };
    let mut lines = vec![Line::from(ask).bold(), how.into(), Line::styled(enter, palette.faint())];
    lines.extend(controls.shows_odds.then(|| odds.join(" ").into()));
    lines
}

fn help() -> Vec<Line<'static>> {
    let rules = [
        "Each turn you move, you throw one fish, and every penguin takes a step.",
        "If a penguin and you meet on a cell, you lose.",
        "A fish may be noticed. If it is, all penguins of its letter step its way,",
        "and those that hit rock or the cliff are hurt. The rest step at random.",
        "You win when all are dead. Letters side by side share a cell, and a",
        "digit under one is the health left to a wounded penguin.",
        "",
    ];
    let keys = key_table(&[
        ("arrows, n e s w", "step, or throw the chosen fish"),
        ("x, space", "stand still"),
        ("g m k", "choose a fish"),
        ("Enter", "let the computer finish the turn"),
        ("Backspace", "change your last choice"),
        ("h", "the expert's move and throw, and their odds"),
        ("o", "the chance to survive each move, with its best throw"),
        ("u", "undo a turn; the dice go back too"),
        ("r, d", "retry this deal, or deal a new one"),
        ("Ctrl-S", "save, to go on later with `floe play FILE`"),
        ("q", "quit"),
    ]);
    rules.into_iter().map(Line::from).chain(keys).collect()
}
