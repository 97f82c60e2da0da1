//! Colours for a terminal of 256, or none under `NO_COLOR`.

use crate::Colour;
use ratatui::style::{Color, Style};

#[derive(Clone, Copy)]
pub(crate) struct Palette {
    pub has_colour: bool,
}

impl Palette {
    pub fn from_environment() -> Self {
        Self { has_colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }
    }

    pub fn ink(self, colour: Colour) -> Style {
        self.paint(Style::new().fg(Color::Indexed(colour.ansi())))
    }

    /// One of the 256 colours on another.
    pub fn on(self, ink: u8, ground: u8) -> Style {
        self.paint(Style::new().fg(Color::Indexed(ink)).bg(Color::Indexed(ground)))
    }

    fn paint(self, style: Style) -> Style {
        if self.has_colour { style } else { Style::new() }
    }

    /// For what should not draw the eye.
    pub fn faint(self) -> Style {
        self.ink(Colour::Grey)
    }
}
