//! The valley as a person plays it: on a full screen, or line by line.

mod board;
mod classic;
mod controls;
mod outlook;
mod panel;
mod session;

pub(crate) use classic::play_classic;
pub(crate) use session::Session;

use super::{palette::Palette, screen::Screen};
use crate::Result;
use controls::Controls;
use crossterm::event::Event;
use std::sync::mpsc;

const RULES: [&str; 5] = [
    "Each turn you move, you throw one fish, and every penguin takes a step.",
    "If a penguin and you meet on a cell, you lose.",
    "A fish may be noticed. If it is, all penguins of its letter step its way,",
    "and those that hit rock or the cliff are hurt. The rest step at random.",
    "You win when all are dead.",
];

/// Plays on the full screen until the user leaves.
pub(crate) fn play(session: &mut Session) -> Result<()> {
    let (sender, inbox) = mpsc::channel::<Event>();
    let (mut screen, mut controls, palette) =
        (Screen::open(sender, false)?, Controls::default(), Palette::from_environment());
    while !controls.has_quit {
        screen.draw(|buffer| panel::draw(buffer, session, &controls, palette))?;
        match Screen::next(&inbox) {
            Some(Event::Key(key)) => controls.press(key, session)?,
            Some(_) => {}
            None => break,
        }
    }
    Ok(())
}
