//! How a model's species and layers are drawn.

use serde::{Deserialize, Serialize};

/// Colours that stand out on dark and light backgrounds and stay apart for colour-blind eyes, after Okabe and Ito.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Colour {
    Sky,
    Orange,
    Pink,
    Green,
    Red,
    Blue,
    Yellow,
    Grey,
}

impl Colour {
    /// The colour of the nth thing that was given none.
    pub(crate) fn nth(n: usize) -> Self {
        use Colour::*;
        [Sky, Orange, Pink, Green, Red, Blue, Yellow, Grey][n % 8]
    }

    /// Its number among a terminal's 256 colours.
    pub(crate) fn ansi(self) -> u8 {
        match self {
            Self::Sky => 39,
            Self::Orange => 172,
            Self::Pink => 169,
            Self::Green => 36,
            Self::Red => 160,
            Self::Blue => 27,
            Self::Yellow => 142,
            Self::Grey => 244,
        }
    }
}

/// One thing that a cell can show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub name: String,
    pub glyph: char,
    pub colour: Colour,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Meaning {
    Empty,
    /// A living actor of this species.
    Actor(u8),
    /// A fallen one.
    Remains(u8),
    /// A value of a layer.
    Value {
        layer: u8,
        number: f64,
    },
}

/// A layer that tints the background.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tint {
    pub name: String,
    pub colour: Colour,
}

/// What the bytes of a [`Frame`](super::Frame) stand for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Legend {
    /// The empty cell comes first.
    pub marks: Vec<Mark>,
    pub tints: Vec<Tint>,
    pub metrics: Vec<String>,
}

impl Legend {
    pub const EMPTY: char = '.';

    /// The strengths that a tint can have, besides none.
    pub const SHADES: u8 = 4;

    pub fn mark_of(&self, meaning: Meaning) -> Option<u8> {
        self.marks.iter().position(|mark| mark.meaning == meaning).map(|place| place as u8)
    }
}
