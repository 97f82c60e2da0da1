//! How far a turn may look and go.

use super::Group;

/// How far a turn reaches from the cell where it begins, which lets [`each_within`](crate::Actors::each_within) work
/// in tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    pub(crate) cells: u32,
    pub(crate) meets: Group,
}

impl Reach {
    /// Keeps the exact order at any size.
    pub const UNLIMITED: Self = Self::cells(u32::MAX);

    /// A turn sees, steps and touches no farther than this many rows and columns. Past 64, the order stays exact.
    pub const fn cells(cells: u32) -> Self {
        Self { cells, meets: Group::ALL }
    }

    /// Besides its own group, a turn eats or handles only these. It still sees, counts and is blocked by the others,
    /// whose components it is quicker to leave out.
    pub fn meeting(self, group: impl Into<Group>) -> Self {
        Self { meets: group.into(), ..self }
    }
}
