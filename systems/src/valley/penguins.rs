//! The penguins' phase.

use super::{Direction, Dweller, PENGUINS, Throw, Turn, ground::Ground, living_player};
use bevy_ecs::system::Res;
use floe_components::{Actor, Actors, Cell, Health, Order, Stage};

/// Why a penguin moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urge {
    /// Of its own will, in a random direction.
    Free,
    /// After a fish.
    Forced(Direction),
}

/// The penguins move, unless the player has just walked into one.
pub fn move_penguins(mut valley: Stage<Dweller>, turn: Res<Turn>) {
    if turn.step.is_none() || turn.throw.is_some() {
        valley.act(|valley| move_all_penguins(valley, turn.throw.filter(|_| turn.noticed)));
    }
}

/// Every penguin of the noticed fish's species follows it, and every other moves freely.
#[inline]
pub fn move_all_penguins(valley: &mut Actors<Dweller>, noticed: Option<Throw>) {
    let mut peck = Peck::at_player(valley);
    valley.each(PENGUINS, Order::Fixed, |valley, penguin| {
        let lure = noticed.filter(|throw| throw.fish.species() == valley.species(penguin));
        peck.note(waddle(valley, penguin, lure.map_or(Urge::Free, |throw| Urge::Forced(throw.direction))));
    });
    peck.land(valley);
}

/// One penguin moves.
pub fn move_penguin(valley: &mut Actors<Dweller>, penguin: Actor, urge: Urge) {
    let mut peck = Peck::at_player(valley);
    peck.note(waddle(valley, penguin, urge));
    peck.land(valley);
}

/// Takes one step, and returns where it ends. A penguin with no health left is dead and leaves the valley.
#[inline(always)]
fn waddle(valley: &mut Actors<Dweller>, penguin: Actor, urge: Urge) -> Cell {
    let from = valley.cell(penguin);
    let to = match urge {
        Urge::Free => {
            let direction = valley.dice().pick(&Direction::ALL);
            valley.stroll(from, direction)
        }
        Urge::Forced(direction) => {
            let mut health = *valley.get::<Health>(penguin);
            let to = valley.chase(from, direction, &mut health);
            *valley.get_mut(penguin) = health;
            if health.get() == 0 {
                valley.remove(penguin);
                return from;
            }
            to
        }
    };
    valley.move_to(penguin, to).expect("cells are shared");
    to
}

/// A penguin that steps onto the player kills them, and the others finish their moves even so.
struct Peck {
    player: Option<Actor>,
    cell: Cell,
    lands: bool,
}

impl Peck {
    #[inline]
    fn at_player(valley: &Actors<Dweller>) -> Self {
        let player = living_player(valley);
        Self { player, cell: player.map_or(Cell::NOWHERE, |player| valley.cell(player)), lands: false }
    }

    #[inline]
    fn note(&mut self, reached: Cell) {
        self.lands |= reached == self.cell;
    }

    #[inline]
    fn land(self, valley: &mut Actors<Dweller>) {
        if let Some(player) = self.player.filter(|_| self.lands) {
            valley.fell(player);
        }
    }
}
