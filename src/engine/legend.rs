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
            Self::Red => 196,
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
    /// One with a look of its own.
    Look(u8),
    /// A fallen one.
    Remains(u8),
    /// A value of a layer.
    Value {
        layer: u8,
        number: f64,
    },
}

impl Meaning {
    /// The number of the species, if it is a living actor.
    pub fn species(self) -> Option<u8> {
        if let Self::Actor(species) | Self::Look(species) = self { Some(species) } else { None }
    }
}

/// A layer that tints the background.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tint {
    pub name: String,
    pub colour: Colour,
}

/// How a metric is best shown. The more telling come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum MetricKind {
    #[default]
    Level,
    RunningTotal,
    YesOrNo,
}

/// What the bytes of a [`Frame`](super::Frame) stand for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Legend {
    /// The empty cell comes first.
    pub marks: Vec<Mark>,
    pub tints: Vec<Tint>,
    pub metrics: Vec<String>,
    /// A recording of version 1 has none.
    #[serde(default)]
    pub metric_kinds: Vec<MetricKind>,
    /// The metrics across and up the phase plot, if there is one.
    pub phase: Option<[usize; 2]>,
}

impl Legend {
    pub const EMPTY: char = '.';

    /// The strengths that a tint can have, besides none.
    pub const SHADES: u8 = 4;

    /// Whether it refers only to what it has.
    pub fn is_sound(&self) -> bool {
        let is_visible = |mark: &Mark| !mark.glyph.is_control();
        !self.marks.is_empty()
            && self.marks.iter().all(is_visible)
            && self.phase.iter().flatten().all(|&metric| metric < self.metrics.len())
    }

    /// The glyphs of these marks, a line to a row.
    pub fn text(&self, marks: &[u8], shape: floe_components::Shape) -> String {
        let mut text = String::with_capacity(2 * marks.len());
        for row in marks.chunks(shape.cols() as usize) {
            row.iter().for_each(|&mark| text.extend([self.marks[usize::from(mark)].glyph, ' ']));
            text.pop();
            text.push('\n');
        }
        text
    }

    /// The colour of the species or layer that a metric is named most like, as `wolves` is like `wolf`.
    pub fn colour_of_metric(&self, metric: usize) -> Colour {
        let likeness = |name: &str| name.bytes().zip(self.metrics[metric].bytes()).take_while(|(a, b)| a == b).count();
        let marks = self.marks.iter().skip(1).map(|mark| (likeness(&mark.name), mark.colour));
        let named = marks.chain(self.tints.iter().map(|tint| (likeness(&tint.name), tint.colour)));
        named
            .filter(|&(likeness, _)| likeness >= 3)
            .max_by_key(|&(likeness, _)| likeness)
            .map_or(Colour::Yellow, |(_, colour)| colour)
    }

    pub fn kind_of_metric(&self, metric: usize) -> MetricKind {
        self.metric_kinds.get(metric).copied().unwrap_or_default()
    }

    /// That of the living of a species, apart from their looks.
    pub fn own_mark(&self, species: u8) -> &Mark {
        &self.marks[usize::from(self.mark_of(Meaning::Actor(species)).unwrap_or_default())]
    }

    pub fn mark_of(&self, meaning: Meaning) -> Option<u8> {
        self.marks.iter().position(|mark| mark.meaning == meaning).map(|place| place as u8)
    }
}
