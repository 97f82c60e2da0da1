//! What a move and a throw would do, before they are made.

use super::Session;
use crate::{
    Cell, Health,
    valley::{Direction, Fish, Move, PROTRUSION, Play, Throw},
};

impl Session {
    /// Where a step ends, unless rock or the cliff blocks it.
    pub(super) fn beyond(&self, cell: Cell, way: Direction) -> Option<Cell> {
        self.game.grid().ahead(cell, way.offset(), PROTRUSION)
    }

    /// Where the player would be after a move.
    pub(super) fn spot_after(&self, step: Move) -> Option<Cell> {
        let cell = self.player()?;
        Some(if let Move::Step(way) = step { self.beyond(cell, way).unwrap_or(cell) } else { cell })
    }

    /// Whether a move ends the game before any throw.
    pub(super) fn is_fatal(&self, step: Move) -> bool {
        self.spot_after(step).is_some_and(|spot| self.game.penguins_on(spot) > 0)
    }

    /// That of living through the turn.
    pub(super) fn chance(&self, step: Move, throw: Throw) -> f64 {
        self.game.survival_chance(Play { step, throw }).unwrap_or(0.0)
    }

    /// The same with the best throw, of one fish if that is given.
    pub(super) fn best_chance(&self, step: Move, fish: Option<Fish>) -> f64 {
        let throws = Throw::ALL.into_iter().filter(|throw| fish.is_none_or(|fish| fish == throw.fish));
        throws.map(|throw| self.chance(step, throw)).fold(0.0, f64::max)
    }

    /// A table of what a fish would do in each direction.
    pub(super) fn outlook(&self, step: Move, fish: Fish) -> Vec<String> {
        let (view, spot) = (self.game.view(), self.spot_after(step));
        let rows = Direction::ALL.map(|direction| {
            let ends = || {
                view.actors(fish.species())
                    .map(|it| (self.beyond(view.cell(it), direction), view.get::<Health>(it).get()))
            };
            let hurt = ends().filter(|(end, _)| end.is_none()).count();
            let dead = ends().filter(|&(end, health)| end.is_none() && health == 1).count();
            let reaching = ends().filter(|&(end, _)| end == spot).count();
            let chance = percent(self.chance(step, Throw { fish, direction }));
            format!("{}{hurt:>5}{dead:>5}{reaching:>8}{chance:>9}", arrow(direction))
        });
        let heading = format!("If it is noticed, {} follow:", view.count(fish.species()));
        [heading, "  hurt  die  at you  survive".into()].into_iter().chain(rows).collect()
    }

    pub(super) fn hint_in_words(&self, Play { step, throw }: Play) -> String {
        let (fish, way, chance) = (throw.fish.letter(), throw.direction.name(), percent(self.chance(step, throw)));
        format!("Hint: {}, then {fish} fish {way}. You survive the turn {chance} of the time.", step.name())
    }
}

pub(super) fn arrow(way: Direction) -> char {
    ['↑', '→', '↓', '←'][way as usize]
}

/// Never rounded to 0 or 100 unless it is so.
pub(super) fn percent(chance: f64) -> String {
    let (least, most) = (f64::from(chance > 0.0), 100.0 - f64::from(chance < 1.0));
    format!("{:.0}%", (100.0 * chance).clamp(least, most))
}
