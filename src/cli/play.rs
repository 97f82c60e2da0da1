//! `floe play`

use super::{
    Verdict,
    args::{PlayArgs, TableArgs},
    print,
};
use crate::{
    AnyModel, Error, Result, Simulation, results,
    terminal::game::{self, Sitting},
    valley::Valley,
};
use std::io::{IsTerminal, stdin, stdout};

pub(super) fn play(args: &PlayArgs, models: &[AnyModel]) -> Result<Verdict> {
    let mut world = args.world.clone();
    if models.len() > 1 {
        world.world.get_or_insert_with(|| "valley".into());
    }
    if args.mini {
        let Valley { rows, cols, penguins, .. } = Valley::mini();
        let mini = [("rows", rows), ("cols", cols), ("penguins", penguins)];
        world.set.splice(..0, mini.map(|(name, value)| (name.into(), value.to_string())));
    }
    let (start, simulation) = world.begin(models)?;
    let valley = Simulation::<Valley>::try_from(simulation)
        .map_err(|_| Error::invalid("only the valley is a game: `watch` this world"))?;
    let game = crate::valley::Game::from(valley);
    if game.player().is_none() {
        return Err(Error::invalid("this valley has no player: draw one with `@`"));
    }
    let outputs = args.keep.open(&TableArgs::default(), &start, &game)?;
    let mut sitting = Sitting::new(start, game, outputs)?;
    let is_full_screen = !args.classic && stdin().is_terminal() && stdout().is_terminal();
    let played = if is_full_screen { game::play(&mut sitting) } else { game::play_classic(&mut sitting, print) };
    let (game, outcome) = sitting.finish(played)?;
    print(&(results::summary(&game, outcome) + if game.was_undone { "Undo was used.\n" } else { "" }))?;
    Ok(Verdict::Done)
}
