//! The valley's parameters.

use super::Player;
use floe_components::{Decimal, Grid, Shape, params};

params! {
    /// A game: throw fish to lure the penguins into the rocks before one of them reaches you.
    pub struct Valley {
        /// Rows of cells.
        rows: u32 = 10, in 1..=Shape::MAX_SIDE;
        /// Columns of cells.
        cols: u32 = 12, in 1..=Shape::MAX_SIDE;
        /// Penguins at the start.
        penguins: u32 = 50, in 0..=Grid::MAX_ACTORS;
        /// The share of cells, two aside, that hold a protrusion.
        protrusion_density: f64 = 0.11, in 0.0..=1.0;
        /// The damage that kills a penguin.
        penguin_health: u32 = 3, in 1..=100;
        /// The chance that a thrown fish is noticed.
        notice_chance: f64 = 0.5, in 0.0..=1.0, live;
        /// Who decides where no person or script does.
        player: Player = Player::Expert, live;
    }
}

impl Valley {
    /// The mini game: two penguins on 3 × 5 cells.
    pub fn mini() -> Self {
        Self { rows: 3, cols: 5, penguins: 2, ..Self::default() }
    }

    /// How many protrusions are dealt.
    pub fn protrusions(&self) -> u32 {
        (Decimal::from(self.protrusion_density) * self.rows.saturating_mul(self.cols).saturating_sub(2)).floor() as u32
    }
}
