//! The penguins' phase.

use super::{Direction, Dweller, Fish, PROTRUSION, Throw, Turn, ground::Ground, living_player};
use bevy_ecs::system::Res;
use floe_components::{Actor, Actors, Cell, Dice, Health, Order, Presence, Stage};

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
    for fish in Fish::ALL {
        match noticed.filter(|throw| throw.fish == fish) {
            Some(throw) => valley.each(fish.species(), Order::Fixed, |valley, penguin| {
                peck.note(follow(valley, penguin, throw.direction))
            }),
            None => valley.move_each(fish.species(), PROTRUSION, |ground, dice, from| {
                let to = wander(ground, dice, from);
                peck.note(to);
                to
            }),
        }
    }
    peck.land(valley);
}

/// One penguin moves.
pub fn move_penguin(valley: &mut Actors<Dweller>, penguin: Actor, urge: Urge) {
    let mut peck = Peck::at_player(valley);
    peck.note(match urge {
        Urge::Forced(direction) => follow(valley, penguin, direction),
        Urge::Free => {
            let (from, mut dice) = (valley.cell(penguin), valley.dice().clone());
            let to = wander(&valley.presence(PROTRUSION), &mut dice, from);
            *valley.dice() = dice;
            valley.shift(penguin, to - from)
        }
    });
    peck.land(valley);
}

/// A free penguin tries each direction as often as another.
#[inline(always)]
fn wander(ground: &Presence, dice: &mut Dice, from: Cell) -> Cell {
    ground.stroll(from, dice.pick(&Direction::ALL))
}

/// Steps after a fish, and returns where that ends. A penguin with no health left is dead and leaves the valley.
#[inline(always)]
fn follow(valley: &mut Actors<Dweller>, penguin: Actor, direction: Direction) -> Cell {
    let (from, mut health) = (valley.cell(penguin), *valley.get::<Health>(penguin));
    let to = valley.presence(PROTRUSION).chase(from, direction, &mut health);
    *valley.get_mut(penguin) = health;
    if health.get() == 0 {
        valley.remove(penguin);
    } else {
        valley.move_to(penguin, to).expect("cells are shared");
    }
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
