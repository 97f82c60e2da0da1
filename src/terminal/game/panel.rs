//! The game's screen: the board, and beside it what happened, what to do now, and hints.

use super::{
    RULES, Session, board,
    controls::Controls,
    outlook::{arrow, percent},
};
use crate::{
    Colour,
    terminal::{
        palette::Palette,
        widgets::{key_line, key_table, popup},
    },
    valley::{Fish, Move},
};
use ratatui::{
    buffer::Buffer,
    layout::{
        Constraint::{Fill, Length},
        Layout, Size,
    },
    style::Stylize,
    text::{Line, Span},
    widgets::{Paragraph, Widget, Wrap},
};

const PANEL: u16 = 29;
const WIDEST_PANEL: u16 = 48;

pub(super) fn draw(buffer: &mut Buffer, session: &Session, controls: &Controls, palette: Palette) {
    let (game, screen) = (&session.game, buffer.area);
    let [title, middle, keys] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(screen);
    let room = if screen.width >= 2 * PANEL { screen.width - PANEL - 1 } else { screen.width };
    let width = board::width_in(session, Size::new(room, middle.height));
    let [valley, panel] =
        Layout::horizontal([Length(width), Fill(1)]).spacing(u16::from(width < screen.width)).areas(middle);
    let undone = if game.was_undone { "  undo used" } else { "" };
    let facts = format!("  {}  turn {}  seed {}{undone}", session.penguins_left(), game.tick(), game.grid().seed());
    Line::from(vec!["The valley".bold(), facts.into()]).render(title, buffer);
    board::draw(buffer, valley, session, controls, palette);
    let panel = panel.resize(Size::new(panel.width.min(WIDEST_PANEL), panel.height));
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
    // With no room for the panel, the most pressing of it takes the place of the keys.
    let pressing = match (session.outcome(), controls.hint) {
        _ if panel.width >= PANEL => None,
        (Some(_), _) => session.closing().into_iter().next(),
        (_, Some(hint)) => Some(session.hint_in_words(hint)),
        _ => Some(prompt(session, controls, palette)[0].to_string() + "  (? help)"),
    };
    controls
        .notice
        .clone()
        .or(pressing)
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
    if controls.fish.is_none() {
        if game.tick() == 0 && session.news.is_empty() {
            lines.push("You are @. Keep away from the penguins, and lure them into rock or the cliff with fish until none is left.".into());
        }
        lines.extend(session.news.iter().cloned().map(Line::from).chain([Line::default()]));
    }
    if let Some(outcome) = session.outcome() {
        let (banner, colour) = match outcome.name() {
            "won" => ("YOU WON", Colour::Green),
            "lost" => ("YOU LOST", Colour::Red),
            _ => ("TIME IS UP", Colour::Grey),
        };
        lines.push(Line::styled(format!("{banner:^24}"), palette.ink(colour).bold().reversed()));
        lines.extend(session.closing().into_iter().map(Line::from).chain([Line::default()]));
        lines.extend(key_table(&[("d", "new deal"), ("r", "retry this one"), ("u", "undo"), ("q", "quit")]));
        return lines;
    }
    lines.extend(prompt(session, controls, palette));
    lines.extend(controls.hint.map(|hint| Line::styled(session.hint_in_words(hint), palette.ink(Colour::Green))));
    lines
}

/// What to press now, and what each choice would come to.
fn prompt(session: &Session, controls: &Controls, palette: Palette) -> Vec<Line<'static>> {
    let odds = |choices: &[(char, f64)]| {
        let odds = Vec::from_iter(choices.iter().map(|&(sign, chance)| format!("{sign}{}", percent(chance))));
        Vec::from_iter(controls.shows_odds.then(|| odds.join(" ")))
    };
    let (ask, how, outlook): (String, _, _) = match (controls.step, controls.fish) {
        (None, _) => {
            let sign = |step| if let Move::Step(way) = step { arrow(way) } else { 'x' };
            let odds = odds(&Move::ALL.map(|step| (sign(step), session.best_chance(step, None))));
            ("1. Move".into(), "arrows or n e s w; x stands", odds)
        }
        (Some(step), None) => {
            let odds = odds(&Fish::ALL.map(|fish| (fish.letter(), session.best_chance(step, Some(fish)))));
            (format!("2. After {}, which fish?", step.name()), "g, m or k", odds)
        }
        (Some(step), Some(fish)) => {
            let key = format!("↑ under a {} is a throw that would hurt it.", fish.letter());
            let outlook = [String::new()].into_iter().chain(session.outlook(step, fish)).chain([key]).collect();
            (format!("3. Throw the {} fish", fish.letter()), "arrows or n e s w", outlook)
        }
    };
    let enter = if controls.hint.is_some() { "Enter takes the hint" } else { "Enter: the computer plays" };
    let mut lines = vec![Line::from(ask).bold(), how.into(), Line::styled(enter, palette.faint())];
    lines.extend(outlook.into_iter().map(Line::from));
    lines.push(
        controls.step.map_or_else(Line::default, |_| Line::styled("! could reach you.", palette.ink(Colour::Red))),
    );
    lines
}

fn help() -> Vec<Line<'static>> {
    let board = ["Letters side by side share a cell, and a digit under one is its health.", ""];
    let keys = key_table(&[
        ("arrows, n e s w", "step, or throw the chosen fish"),
        ("x, space", "stand still"),
        ("g m k", "choose a fish"),
        ("Enter", "let the computer finish the turn"),
        ("Backspace", "change your last choice"),
        ("h", "the expert's move and throw, and their odds"),
        ("o", "the chance to survive each move, with its best throw"),
        ("u", "undo a turn, with its dice, or a restart"),
        ("r, d", "retry this deal, or deal a new one"),
        ("Ctrl-S", "save, to go on later with `floe play FILE`"),
        ("q", "quit"),
    ]);
    RULES.into_iter().chain(board).map(Line::from).chain(keys).collect()
}
