//! A person's time at the game: the ticks they play, what each did, and taking them back.

use crate::{
    Cell, Group, Health, Limits, Outcome, Result, Snapshot,
    outputs::Outputs,
    scenario::Start,
    text,
    valley::{Game, Move, Orders, PENGUINS, Play, Player, Throw, Turn},
};
use std::collections::VecDeque;

/// The memory for undo. The oldest ticks are forgotten past it.
const UNDO_BYTES: usize = 256 << 20;

pub(crate) struct Session {
    start: Start,
    pub game: Game,
    outputs: Outputs,
    past: VecDeque<Snapshot>,
    /// What the latest tick did, in sentences.
    pub news: Vec<String>,
    /// Where it hurt a penguin, and whether that killed it.
    pub hurt: Vec<(Cell, bool)>,
}

impl Session {
    pub fn new(start: Start, game: Game, mut outputs: Outputs) -> Result<Self> {
        outputs.note(&game)?;
        Ok(Self { start, game, outputs, past: VecDeque::new(), news: Vec::new(), hurt: Vec::new() })
    }

    /// A person has no tick limit, unless they set one.
    pub fn outcome(&self) -> Option<Outcome> {
        let until = self.start.ticks.map_or(u64::MAX, |_| self.start.limits().until);
        Limits { until, keep_going: false }
            .reached(&self.game)
            .or(self.player().is_none().then_some(Outcome::Ended("lost")))
    }

    /// Where the player is, alive or dead.
    pub fn player(&self) -> Option<Cell> {
        self.game.position(self.game.player()?)
    }

    /// What the valley's computer player would do.
    pub fn computers_play(&self, step: Option<Move>) -> Result<Play> {
        self.game.advice(self.game.params().player, Orders { step, ..Orders::default() })
    }

    pub fn experts_play(&self, step: Option<Move>) -> Result<Play> {
        self.game.advice(Player::Expert, Orders { step, ..Orders::default() })
    }

    /// The chance to survive a move, with the throw that is best for it.
    pub fn best_chance(&self, step: Move) -> f64 {
        Throw::ALL
            .map(|throw| self.game.survival_chance(Play { step, throw }).unwrap_or(0.0))
            .into_iter()
            .fold(0.0, f64::max)
    }

    /// Whether a move ends the game before any throw.
    pub fn is_fatal(&self, step: Move) -> bool {
        matches!((step, self.player()), (Move::Step(way), Some(cell)) if self.game.penguins_on(cell + way.offset()) > 0)
    }

    pub fn remember(&mut self) -> Result<()> {
        let snapshot = self.game.snapshot()?;
        self.past.drain(..self.past.len().saturating_sub(UNDO_BYTES / snapshot.bytes()));
        self.past.push_back(snapshot);
        Ok(())
    }

    pub fn play(&mut self, orders: Orders) -> Result<()> {
        let (view, from) = (self.game.view(), self.player());
        let lured = orders.throw.map_or(Group::of(&[]), |throw| throw.fish.species().into());
        let before: Vec<_> = view
            .actors(lured)
            .map(|penguin| (view.id(penguin), view.cell(penguin), *view.get::<Health>(penguin)))
            .collect();
        let turn = self.game.play(orders);
        let hurt = before.into_iter().filter(|&(penguin, _, health)| self.game.health(penguin) != Some(health));
        self.hurt = hurt.map(|(penguin, cell, _)| (cell, !self.game.is_alive(penguin))).collect();
        self.news = self.tell(turn, from != self.player());
        self.outputs.note(&self.game)
    }

    fn tell(&self, turn: Turn, has_moved: bool) -> Vec<String> {
        let mut news = Vec::from_iter(turn.step.map(|step| match step {
            Move::Stand => "You stood still.".into(),
            Move::Step(way) if has_moved => format!("You stepped {}.", way.name()),
            Move::Step(way) => format!("The way {} is blocked, so you stood.", way.name()),
        }));
        let Some(Throw { fish, direction }) = turn.throw else {
            return [news, vec!["You walked into a penguin.".into()]].concat();
        };
        let noticed = if turn.noticed { "and was noticed" } else { "unnoticed" };
        news.push(format!("The {} fish flew {} {noticed}.", fish.letter(), direction.name()));
        let (species, dead) =
            (self.game.model().species_name(fish.species()), self.hurt.iter().filter(|hurt| hurt.1).count());
        news.extend(turn.noticed.then(|| match (self.hurt.len(), dead) {
            (0, _) => format!("No {species} was hurt."),
            (hurt, 0) => format!("{} hit the rocks.", text::counted(hurt, species)),
            (1, _) => format!("1 {species} hit the rocks and died."),
            (hurt, dead) => format!("{} hit the rocks, and {dead} died.", text::counted(hurt, species)),
        }));
        news.extend((self.game.ending() == Some("lost")).then(|| "A penguin got you.".into()));
        news
    }

    /// The dice go back too, so the same play meets the same luck.
    pub fn undo(&mut self) -> Result<()> {
        let Some(snapshot) = self.past.pop_back() else {
            self.news = vec!["There is nothing to take back.".into()];
            return Ok(());
        };
        self.game.restore(&snapshot)?;
        (self.game.was_undone, self.news, self.hurt) = (true, vec!["You took a turn back.".into()], Vec::new());
        self.outputs.note(&self.game)
    }

    /// The same game again, or a new one.
    pub fn restart(&mut self, new_seed: Option<u64>) -> Result<()> {
        if new_seed.is_some() {
            self.start = Start { seed: new_seed, save: None, ..self.start.clone() };
        }
        self.start.begin(&mut self.game, self.start.seed)?;
        (self.past, self.news, self.hurt) = Default::default();
        self.outputs.note(&self.game)
    }

    pub fn penguins_left(&self) -> String {
        text::counted(self.game.grid().count(PENGUINS), "penguin") + " left"
    }

    pub fn finish(self, played: Result<()>) -> Result<(Game, Outcome)> {
        let outcome = self.outcome().unwrap_or(Outcome::Interrupted);
        self.outputs.finish(&self.game, played.map(|()| outcome)).map(|outcome| (self.game, outcome))
    }
}
