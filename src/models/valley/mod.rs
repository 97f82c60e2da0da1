//! The valley: a game in which the player throws fish to lure penguins into the rocks. [`Game`] plays it from code.

mod game;

pub use floe_systems::valley::*;
pub use game::Game;

use crate::{Error, Result, prelude::*};

impl Model for Valley {
    const NAME: &'static str = "valley";
    type Components = Dweller;

    fn declare(model: &mut Blueprint<Self>) {
        model.species(GENTOO, "gentoo", 'G').colour(Colour::Orange);
        model.species(MACARONI, "macaroni", 'M').colour(Colour::Pink);
        model.species(KING, "king", 'K').colour(Colour::Sky);
        model.species(PROTRUSION, "protrusion", '*').colour(Colour::Grey).fields(&[]);
        model.species(PLAYER, "player", '@').colour(Colour::Green).remains('X').fields(&[]);
        model.input::<Orders>();
        model.input_schema(serde_json::json!({
            "type": "object",
            "additionalProperties": false,
            "properties": { "move": { "enum": Move::ALL }, "throw": { "enum": Throw::ALL }, "noticed": { "type": "boolean" } },
        }));
        model.resource::<Turn>();
        model.phases((move_player, throw_fish, move_penguins));
        model.metric("penguins", "Penguins left.", |valley| valley.count(PENGUINS));
        model.metric("won", "1 once the game is won.", is_won);
        model.ending("lost", |valley| valley.count(PLAYER) == 0 && valley.remains(PLAYER).next().is_some());
        model.ending("won", is_won);
        model.meant_to_end();
        model.population_params(&["penguins", "protrusion_density"]);
    }

    fn shape(&self) -> Shape {
        Shape::new(self.rows, self.cols).shared()
    }

    fn newborn(&self, species: Species, _: &mut Dice) -> Dweller {
        (if PENGUINS.contains(species) { Health::new(self.penguin_health) } else { Health::FULL },)
    }

    fn starting_actors(&self) -> u64 {
        u64::from(self.protrusions()) + u64::from(self.penguins) + 1
    }

    fn check(&self) -> Result<(), String> {
        let has_room = self.penguins == 0 || self.shape().area() > 1;
        has_room.ok_or_else(|| "a valley of one cell has no room for a penguin beside the player".into())
    }

    fn populate(&self, valley: &mut Setup<Self>) -> Result<()> {
        valley.scatter(PROTRUSION, self.protrusions());
        valley.scatter(PLAYER, 1);
        let mut flocks = [0; 3];
        (0..self.penguins).for_each(|_| flocks[valley.dice().below(3) as usize] += 1);
        let player = valley.cells(PLAYER).next().unwrap_or(Cell::NOWHERE);
        let is_open = move |valley: &Grid, cell| !valley.is_on(cell, PROTRUSION) & (cell != player);
        let dealt = Fish::ALL.map(Fish::species).into_iter().zip(flocks).all(|(species, count)| {
            valley.spawn_crowd(species, count, is_open, |dice| self.newborn(species, dice)) == count
        });
        dealt.then_some(()).ok_or_else(|| Error::invalid("the valley has no room for a penguin"))
    }

    #[inline(always)]
    fn admit(&self, valley: &Grid, species: Species, cell: Cell, (health,): &Dweller) -> Result<(), &'static str> {
        let player = living_player(valley);
        Err(if valley.is_on(cell, PROTRUSION) {
            "a protrusion is in the way"
        } else if species == PLAYER && (player.is_some() || valley.remains(PLAYER).next().is_some()) {
            "there would be a second player"
        } else if player.is_some_and(|player| valley.cell(player) == cell) {
            "the player is in the way"
        } else if !PENGUINS.contains(species) && valley.count(PENGUINS) > 0 && valley.count_on(cell, PENGUINS) > 0 {
            "a penguin is in the way"
        } else if health.get() == 0 {
            "nobody can start with a health of 0"
        } else {
            return Ok(());
        })
    }
}

fn is_won(valley: &View<Valley>) -> bool {
    valley.count(PENGUINS) == 0 && valley.count(PLAYER) > 0
}
