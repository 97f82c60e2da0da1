//! The sea's parameters.

use floe_components::{Grid, Order, Reach, Shape, params};

params! {
    /// Penguins eat fish, and killer whales eat penguins.
    pub struct Sea {
        /// Rows of cells.
        rows: u32 = 17, in 1..=Shape::MAX_SIDE;
        /// Columns of cells.
        cols: u32 = 17, in 1..=Shape::MAX_SIDE;
        /// Fish at the start.
        fish: u32 = 35, in 0..=Grid::MAX_ACTORS;
        /// Penguins at the start.
        penguins: u32 = 20, in 0..=Grid::MAX_ACTORS;
        /// Killer whales at the start.
        whales: u32 = 2, in 0..=Grid::MAX_ACTORS;
        /// The most fish alive at once.
        max_fish: u32 = 200, in 0..=Grid::MAX_ACTORS;
        /// The most penguins alive at once.
        max_penguins: u32 = 50, in 0..=Grid::MAX_ACTORS;
        /// New fish a tick.
        fish_spawn_rate: f64 = 14.5, in 0.0..=1e7, live;
        /// A penguin breeds when its health is above this.
        spawn_above: u32 = 70, in 0..=100, live;
        /// A newborn with enough health breeds at birth, and so may its young.
        newborns_breed: bool = false, live;
        /// A penguin sees what is strictly closer than this.
        sight: f64 = 8.0, in 0.0..=1e6, live;
        /// A penguin that sees a fish still flees from a seen whale strictly closer than this.
        flee_within: f64 = 0.0, in 0.0..=1e6, live;
        /// A whale's steps a tick.
        whale_speed: u32 = 3, in 0..=Shape::MAX_SIDE, live;
        /// A boxed-in whale eats a fish instead of losing its turn.
        whales_eat_out: bool = false, live;
        /// Turns go by slot, or are shuffled afresh for each species in each tick.
        turn_order: Order = Order::Fixed, live;
        /// If false, a sea of more than 512 × 512 cells is worked in tiles on all cores, and has a few penguins fewer.
        exact_order: bool = true, live;
        /// Multiplies each side by k, and the starting numbers, maxima and spawn rate by k².
        scale: u32 = 1, in 1..=Shape::MAX_SIDE;
    }
}

impl Sea {
    /// The reach of a turn that sees and swims this far.
    #[inline]
    pub(super) fn reach(&self, cells: u32) -> Reach {
        if self.exact_order { Reach::UNLIMITED } else { Reach::cells(cells) }
    }

    /// A number of actors at this sea's `scale`.
    #[inline]
    pub fn scaled(&self, count: u32) -> u64 {
        u64::from(count) * u64::from(self.scale).pow(2)
    }
}
