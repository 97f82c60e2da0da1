//! Kinds of actor, singly and in sets.

use bevy_ecs::component::Component;
use serde::{Deserialize, Serialize};
use std::ops::BitOr;

/// What kind of actor an entity is. A model numbers its species from 0 and names them in its blueprint.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[component(immutable)]
pub struct Species(u8);

impl Species {
    /// The most species that one model can have.
    pub const LIMIT: usize = 32;

    /// The species with this number, which must be below [`Species::LIMIT`].
    #[inline]
    pub const fn new(number: usize) -> Self {
        assert!(number < Self::LIMIT, "a model has at most 32 species, numbered from 0");
        Self(number as u8)
    }

    /// The species' number.
    #[inline]
    pub const fn number(self) -> usize {
        // The remainder changes nothing, and spares a bounds check.
        self.0 as usize % Self::LIMIT
    }
}

/// A set of species, written `RED | BLUE`. A single [`Species`] serves wherever a group is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group(u32);

impl Group {
    /// Every species.
    pub const ALL: Self = Self(u32::MAX);

    /// The group of these species.
    pub const fn of(mut species: &[Species]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = species {
            bits |= 1 << first.0;
            species = rest;
        }
        Self(bits)
    }

    /// Whether the species belongs to the group.
    #[inline]
    pub const fn contains(self, species: Species) -> bool {
        self.0 >> species.number() & 1 == 1
    }

    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub(crate) fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The member, if there is just one.
    #[inline]
    pub(crate) fn only(self) -> Option<Species> {
        self.0.is_power_of_two().then(|| Species(self.0.trailing_zeros() as u8))
    }

    /// The members in order of number, in a model of `declared` species.
    #[inline]
    pub(crate) fn members(self, declared: usize) -> impl Iterator<Item = Species> + Clone {
        let mut left = if self == Self::ALL { ((1u64 << declared) - 1) as u32 } else { self.0 };
        std::iter::from_fn(move || {
            let first = (left != 0).then(|| Species(left.trailing_zeros() as u8));
            left &= left.wrapping_sub(1);
            first
        })
    }
}

impl From<Species> for Group {
    #[inline]
    fn from(species: Species) -> Self {
        Self(1 << species.0)
    }
}

impl BitOr for Species {
    type Output = Group;

    #[inline]
    fn bitor(self, other: Self) -> Group {
        Group::from(self) | other
    }
}

impl<G: Into<Self>> BitOr<G> for Group {
    type Output = Self;

    #[inline]
    fn bitor(self, other: G) -> Self {
        Self(self.0 | other.into().0)
    }
}
