//! Fields whose names and types are known only at run time, each kept as one word.

use crate::{Fields, engine::FieldsOf, text};
use bevy_ecs::component::Component;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use smallvec::SmallVec;
use std::marker::PhantomData;

/// What a word holds.
#[derive(Clone, Debug)]
pub enum Kind {
    Float,
    Whole,
    Truth,
    Choice(Vec<String>),
}

/// What a field or a parameter can be: `f64`, `i64` or `bool`.
pub trait Scalar: Word + Copy {}

/// No other crate can name it.
pub trait Word {
    const KIND: Kind;

    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Self;
}

macro_rules! scalars {
    ($($type:ty: $kind:ident, $to:expr, $from:expr;)*) => {$(
        impl Scalar for $type {}

        impl Word for $type {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn to_word(self) -> u64 {
                $to(self)
            }

            #[inline]
            fn from_word(word: u64) -> Self {
                $from(word)
            }
        }
    )*};
}

scalars! {
    f64: Float, f64::to_bits, f64::from_bits;
    i64: Whole, i64::cast_unsigned, u64::cast_signed;
    bool: Truth, u64::from, |word| word != 0;
}

impl Kind {
    pub(super) fn choice(names: &[&str]) -> Self {
        Self::Choice(names.iter().map(|&name| name.into()).collect())
    }

    pub(super) fn shown(&self, word: u64) -> Value {
        match self {
            Self::Float if f64::from_word(word).is_finite() => f64::from_word(word).into(),
            Self::Float => f64::from_word(word).to_string().into(),
            Self::Whole => i64::from_word(word).into(),
            Self::Truth => bool::from_word(word).into(),
            Self::Choice(names) => {
                names.get(word as usize).map_or(i64::from_word(word).into(), |name| name.as_str().into())
            }
        }
    }

    pub(super) fn word(&self, value: &Value) -> Result<u64, String> {
        match self {
            Self::Float => value.as_f64().map(f64::to_word).ok_or("it must be a number".into()),
            Self::Whole => value.as_i64().map(i64::to_word).ok_or("it must be a whole number".into()),
            Self::Truth => value.as_bool().map(bool::to_word).ok_or("it must be true or false".into()),
            Self::Choice(names) => text::find("choice", &text::bare(value), names)
                .map(|place| place as u64)
                .map_err(|error| error.to_string()),
        }
    }
}

/// One field of a model's actors, to get and set its [`Values`] by.
#[derive(Clone, Copy, Debug)]
pub struct Field<T>(usize, PhantomData<T>);

impl<T> Field<T> {
    pub(super) fn at(place: usize) -> Self {
        Self(place, PhantomData)
    }
}

/// The fields of one actor. Those that have not been set are 0 or false.
#[derive(Component, Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<u64>")]
pub struct Values(SmallVec<[u64; 4]>);

impl Values {
    /// A field's value.
    #[inline]
    pub fn get<T: Scalar>(&self, Field(place, _): Field<T>) -> T {
        T::from_word(self.0.get(place).copied().unwrap_or(0))
    }

    /// Sets it.
    #[inline]
    pub fn set<T: Scalar>(&mut self, Field(place, _): Field<T>, value: T) {
        if place >= self.0.len() {
            self.0.resize(place + 1, 0);
        }
        self.0[place] = value.to_word();
    }

    /// Replaces it by a function of itself.
    #[inline]
    pub fn update<T: Scalar>(&mut self, field: Field<T>, change: impl FnOnce(T) -> T) {
        self.set(field, change(self.get(field)));
    }
}

impl From<Vec<u64>> for Values {
    fn from(words: Vec<u64>) -> Self {
        words.into_iter().collect()
    }
}

impl FromIterator<u64> for Values {
    fn from_iter<I: IntoIterator<Item = u64>>(words: I) -> Self {
        Self(words.into_iter().collect())
    }
}

/// Without the last fields that are 0, so that a digest cannot tell whether they were ever set.
impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0[..self.0.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)].serialize(serializer)
    }
}

#[derive(Default)]
pub(super) struct FieldList(Vec<(String, Kind)>);

impl FieldList {
    pub fn add<T>(&mut self, name: &str, kind: Kind) -> Field<T> {
        self.0.push((name.into(), kind));
        Field::at(self.0.len() - 1)
    }
}

impl FieldsOf<(Values,)> for FieldList {
    fn names(&self) -> Vec<String> {
        self.0.iter().map(|(name, _)| name.clone()).collect()
    }

    /// A word would be misread as another kind.
    fn signatures(&self) -> Vec<String> {
        let signature = |(name, kind): &(String, Kind)| match kind {
            Kind::Float => format!("{name}: float"),
            Kind::Whole => format!("{name}: whole"),
            Kind::Truth => format!("{name}: truth"),
            Kind::Choice(names) => format!("{name}: {}", names.join("|")),
        };
        self.0.iter().map(signature).collect()
    }

    fn spread(&self, (values,): &(Values,)) -> Fields {
        self.0
            .iter()
            .enumerate()
            .map(|(place, (name, kind))| (name.clone(), kind.shown(values.get::<i64>(Field::at(place)).to_word())))
            .collect()
    }

    fn with(&self, (values,): &(Values,), name: &str, value: Value) -> Result<(Values,), String> {
        let mut values = values.clone();
        for (place, (_, kind)) in self.0.iter().enumerate().filter(|(_, (own, _))| own == name) {
            values.set(Field::at(place), i64::from_word(kind.word(&value)?));
        }
        Ok((values,))
    }
}
