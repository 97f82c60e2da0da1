//! The valley as a person plays it: on a full screen, or line by line.

mod board;
mod classic;
mod controls;
mod panel;
mod sitting;

pub(crate) use classic::play_classic;
pub(crate) use sitting::Sitting;

use super::{palette::Palette, screen::Screen};
use crate::Result;
use controls::Controls;
use crossterm::event::Event;
use std::sync::mpsc;

/// Plays on the full screen until the user leaves.
pub(crate) fn play(sitting: &mut Sitting) -> Result<()> {
    let (sender, inbox) = mpsc::channel::<Event>();
    let (mut screen, mut controls, palette) =
        (Screen::open(sender, false)?, Controls::default(), Palette::from_environment());
    while !controls.has_quit {
        screen.draw(|buffer| panel::draw(buffer, sitting, &controls, palette))?;
        match Screen::next(&inbox) {
            Some(Event::Key(key)) => controls.press(key, sitting)?,
            Some(_) => {}
            None => break,
        }
    }
    Ok(())
}
