//! What a field or a parameter of a model that is built at run time can hold, as one or two words.

use crate::{ActorId, Cell, Vector, text};
use floe_components::host;
use serde_json::{Value, json};
use std::fmt;

/// The type of a field or a parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// An `f64`.
    Float,
    /// An `i64`.
    Whole,
    /// A `bool`.
    Truth,
    /// One of some names, as its place among them.
    Choice(Vec<String>),
    /// An x and a y.
    Vector,
    /// A row and a column.
    Cell,
    /// An actor's id, or nobody's. Tables show its number.
    Actor,
}

/// The Rust type of a [`Kind`].
pub trait FieldValue: Copy {
    /// Its kind.
    const KIND: Kind;

    /// From the first words.
    fn read(words: &[u64]) -> Self;
    /// Into the first words.
    fn write(self, words: &mut [u64]);
}

macro_rules! field_values {
    ($($type:ty: $kind:ident, $from:expr, $to:expr;)*) => {$(
        impl FieldValue for $type {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn read(words: &[u64]) -> Self {
                $from(*words.first_chunk().expect("a field has all its words"))
            }

            #[inline]
            fn write(self, words: &mut [u64]) {
                *words.first_chunk_mut().expect("a field has all its words") = $to(self);
            }
        }
    )*};
}

field_values! {
    f64: Float, |[word]: [u64; 1]| f64::from_bits(word), |real: f64| [real.to_bits()];
    i64: Whole, |[word]: [u64; 1]| word as i64, |whole| [whole as u64];
    bool: Truth, |[word]: [u64; 1]| word != 0, |truth| [u64::from(truth)];
    Vector: Vector, |[x, y]: [u64; 2]| Vector::new(f64::from_bits(x), f64::from_bits(y)), |Vector { x, y }| [x.to_bits(), y.to_bits()];
    Cell: Cell, |words: [u64; 2]| Cell::from(<(i32, i32)>::from(words.map(|word| (word as i64).clamp(-1 << 20, 1 << 20) as i32))),
        |cell: Cell| [cell.row() as u64, cell.col() as u64];
    Option<ActorId>: Actor, |words: [u64; 2]| (words[0] != 0).then(|| host::id_of_words(words)),
        |id: Self| id.map_or([0; 2], host::id_words);
}

impl Kind {
    /// How many words it takes.
    pub fn words(&self) -> usize {
        if matches!(self, Self::Vector | Self::Cell | Self::Actor) { 2 } else { 1 }
    }

    pub(super) fn shown(&self, words: &[u64]) -> Value {
        match self {
            Self::Float if f64::read(words).is_finite() => f64::read(words).into(),
            Self::Float => f64::read(words).to_string().into(),
            Self::Whole => i64::read(words).into(),
            Self::Truth => bool::read(words).into(),
            Self::Choice(names) => {
                names.get(words[0] as usize).map_or(i64::read(words).into(), |name| name.as_str().into())
            }
            Self::Vector => json!(Vector::read(words)),
            Self::Cell => json!(Cell::read(words)),
            Self::Actor => Option::<ActorId>::read(words).map(ActorId::number).into(),
        }
    }

    pub(super) fn read(&self, value: &Value, words: &mut [u64]) -> Result<(), String> {
        match self {
            Self::Float => value.as_f64().ok_or("it must be a number")?.write(words),
            Self::Whole => value.as_i64().ok_or("it must be a whole number")?.write(words),
            Self::Truth => value.as_bool().ok_or("it must be true or false")?.write(words),
            Self::Choice(names) => {
                words[0] = text::find("choice", &text::bare(value), names).map_err(|error| error.to_string())? as u64
            }
            Self::Vector => serde_json::from_value::<Vector>(value.clone()).or(Err("it must be [x, y]"))?.write(words),
            Self::Cell => {
                serde_json::from_value::<Cell>(value.clone()).or(Err("it must be [row, column]"))?.write(words)
            }
            Self::Actor => return Err("only a rule can set a field that holds an actor".into()),
        }
        Ok(())
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Choice(names) => f.write_str(&names.join("|")),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}
