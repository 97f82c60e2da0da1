//! The components that say where an actor is and how it fares.

use crate::Cell;
use bevy_ecs::component::Component;
use serde::{Deserialize, Serialize};
use std::ops::Deref;

/// Where an actor is, or (−1, −1) once it has left the grid. It reads as a [`Cell`].
///
/// Only the verbs of [`Actors`](crate::Actors) write it, which is why it cannot be made or cloned.
#[derive(Component, Debug, PartialEq, Eq)]
pub struct Position(pub(crate) Cell);

impl Deref for Position {
    type Target = Cell;

    fn deref(&self) -> &Cell {
        &self.0
    }
}

/// Whether an actor lives. The dead stay as entities, to be reused, so queries see them too.
#[derive(Component, Debug, PartialEq, Eq)]
pub struct Alive(pub(crate) bool);

impl Alive {
    /// True for the living.
    pub fn get(&self) -> bool {
        self.0
    }
}

/// A whole number from 0 to 100.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "i64", into = "i64")]
pub struct Health(u8);

impl Health {
    /// The most health there is.
    pub const FULL: Self = Self(100);

    /// This many points, or 100 if they are more.
    #[inline]
    pub const fn new(points: u32) -> Self {
        Self(if points < 100 { points as u8 } else { 100 })
    }

    /// The points.
    #[inline]
    pub const fn get(self) -> u32 {
        self.0 as u32
    }

    /// Adds points, up to 100.
    #[inline]
    pub fn gain(&mut self, points: u32) {
        *self = Self::new(self.get().saturating_add(points));
    }

    /// Takes points away, down to 0.
    #[inline]
    pub fn lose(&mut self, points: u32) {
        self.0 = self.get().saturating_sub(points) as u8;
    }
}

impl TryFrom<i64> for Health {
    type Error = String;

    fn try_from(points: i64) -> Result<Self, String> {
        match points {
            0..=100 => Ok(Self(points as u8)),
            _ => Err(format!("health runs from 0 to 100, not {points}")),
        }
    }
}

impl From<Health> for i64 {
    fn from(health: Health) -> Self {
        health.0.into()
    }
}
