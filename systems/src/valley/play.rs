//! What a player can do in a tick, and how it is typed.

use super::{GENTOO, KING, MACARONI};
use bevy_ecs::resource::Resource;
use floe_components::{Group, Offset, Species};
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// A way to step or to throw. North is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Direction {
    North,
    East,
    South,
    West,
}

impl Direction {
    /// North, east, south and west.
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    /// One step this way.
    #[inline]
    pub fn offset(self) -> Offset {
        Offset::FOUR[self as usize]
    }

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        ["north", "east", "south", "west"][self as usize]
    }

    fn typed(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|way| text == way.name() || text == &way.name()[..1])
    }
}

/// The player's move. It is typed as `n`, `e`, `s`, `w`, or `x` to stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Move {
    /// Stay put.
    Stand,
    /// One step.
    Step(Direction),
}

impl Move {
    /// Standing, and then the steps north, east, south and west.
    pub const ALL: [Self; 5] = {
        use Direction::*;
        [Self::Stand, Self::Step(North), Self::Step(East), Self::Step(South), Self::Step(West)]
    };

    /// "stand", or the direction's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stand => "stand",
            Self::Step(direction) => direction.name(),
        }
    }
}

impl FromStr for Move {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &*text.trim().to_lowercase() {
            "x" | "stand" => Ok(Self::Stand),
            way => Direction::typed(way).map(Self::Step).ok_or("a move is n, e, s or w, or x to stand"),
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Stand { "x" } else { &self.name()[..1] })
    }
}

/// A kind of fish, named for the penguins that follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Fish {
    Gentoo,
    Macaroni,
    King,
}

impl Fish {
    /// G, M and K.
    pub const ALL: [Self; 3] = [Self::Gentoo, Self::Macaroni, Self::King];

    /// The penguins that follow it.
    #[inline]
    pub fn species(self) -> Species {
        [GENTOO, MACARONI, KING][self as usize]
    }

    /// The other penguins.
    #[inline]
    pub(super) fn ignored_by(self) -> Group {
        const OTHERS: [Group; 3] =
            [Group::of(&[MACARONI, KING]), Group::of(&[GENTOO, KING]), Group::of(&[GENTOO, MACARONI])];
        OTHERS[self as usize]
    }

    /// `G`, `M` or `K`.
    pub fn letter(self) -> char {
        ['G', 'M', 'K'][self as usize]
    }

    /// The fish of this letter, in either case.
    pub fn of_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|fish| fish.letter().eq_ignore_ascii_case(&letter))
    }
}

/// A fish and where it flies. It is typed as two letters, such as `gn`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[allow(missing_docs)]
pub struct Throw {
    pub fish: Fish,
    pub direction: Direction,
}

impl Throw {
    /// The twelve throws, by fish and then by direction.
    pub const ALL: [Self; 12] = {
        let (mut all, mut n) = ([Self { fish: Fish::Gentoo, direction: Direction::North }; 12], 0);
        while n < 12 {
            all[n] = Self { fish: Fish::ALL[n / 4], direction: Direction::ALL[n % 4] };
            n += 1;
        }
        all
    };
}

impl FromStr for Throw {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        let mut letters = text.chars();
        let parts = letters.next().and_then(Fish::of_letter).zip(Direction::typed(letters.as_str().trim()));
        let throw = parts.map(|(fish, direction)| Self { fish, direction });
        throw.ok_or("a throw is a fish (g, m or k) and a direction (n, e, s or w), such as gn")
    }
}

impl fmt::Display for Throw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.fish.letter().to_ascii_lowercase(), Move::Step(self.direction))
    }
}

macro_rules! stored_as_typed {
    ($($type:ty),*) => {$(
        impl TryFrom<String> for $type {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }

        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.to_string()
            }
        }
    )*};
}

stored_as_typed!(Move, Throw);

/// A move and the throw that follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Play {
    pub step: Move,
    pub throw: Throw,
}

/// What a person or a script wants of the next tick. The computer player or the dice decide the rest.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Orders {
    /// The player's move.
    #[serde(rename = "move")]
    pub step: Option<Move>,
    /// The throw.
    pub throw: Option<Throw>,
    /// Whether the fish is noticed.
    pub noticed: Option<bool>,
}

impl From<Play> for Orders {
    fn from(play: Play) -> Self {
        Self { step: Some(play.step), throw: Some(play.throw), noticed: None }
    }
}

/// What the player did in the latest tick.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// The move, if the player was alive to make one.
    pub step: Option<Move>,
    /// The throw, if the player lived to make one.
    pub throw: Option<Throw>,
    /// Whether the fish was noticed.
    pub noticed: bool,
}
