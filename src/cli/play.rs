//! `floe play`

use super::{Status, args::PlayArgs, print};
use crate::{
    AnyModel, Error, Result, Simulation,
    terminal::game::{self, Session},
    valley::Valley,
};
use std::io::{IsTerminal, stdin, stdout};

pub(super) fn play(args: &PlayArgs, models: &[AnyModel]) -> Result<Status> {
    let mut world = args.world.clone();
    if models.len() > 1 {
        world.world.get_or_insert_with(|| "valley".into());
    }
    if args.mini {
        let Valley { rows, cols, penguins, .. } = Valley::mini();
        let mini = [("rows", rows), ("cols", cols), ("penguins", penguins)];
        let unset =
            mini.into_iter().filter(|(name, _)| args.world.set.iter().all(|(set, _)| crate::text::fold(set) != *name));
        world.set.extend(unset.map(|(name, value)| (name.into(), value.to_string())));
    }
    if world.keep_going == Some(true) {
        return Err(Error::invalid("--keep-going does nothing here: a game is over when it is won or lost"));
    }
    let (start, simulation) = world.seeded_start(models, &args.keep)?.settled_simulation(true)?;
    let valley = Simulation::<Valley>::try_from(simulation)
        .map_err(|_| Error::invalid("only the valley is a game: `watch` this world"))?;
    let game = crate::valley::Game::from(valley);
    if game.player().is_none() {
        return Err(Error::invalid("this valley has no player: draw one with `@`"));
    }
    let outputs = args.keep.open(&start, &game)?;
    let mut session = Session::new(start, game, outputs)?;
    let is_full_screen = !args.classic && stdin().is_terminal() && stdout().is_terminal();
    let played = if is_full_screen { game::play(&mut session) } else { game::play_classic(&mut session, print) };
    print(&(session.finish(played)?.join("\n") + "\n"))?;
    Ok(Status::Done)
}
