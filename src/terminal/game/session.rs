//! A person's time at the game: the ticks they play, what each did, and taking them back.

use crate::{
    Cell, Group, Health, Limits, Outcome, Result, Simulation, Snapshot,
    outputs::Outputs,
    scenario::Start,
    text,
    valley::{Fish, Game, Move, Orders, PENGUINS, Play, Player, Throw, Turn},
};
use std::{cell::OnceCell, collections::VecDeque, rc::Rc};

/// The memory for undo. The oldest ticks are forgotten past it.
const UNDO_BYTES: usize = 256 << 20;
/// The expert is given so many turns to show how it does, in a valley of up to so many cells and penguins.
const EXPERTS_TURNS: u64 = 1000;
const EXPERTS_VALLEY: u32 = 100_000;

/// How a game begins.
struct Deal {
    start: Start,
    /// How the expert does on it, in a sentence.
    experts_game: OnceCell<Option<String>>,
}

impl Deal {
    fn new(start: Start) -> Rc<Self> {
        Rc::new(Self { start, experts_game: OnceCell::new() })
    }

    /// A person has no tick limit, unless they set one.
    fn last_tick(&self) -> u64 {
        self.start.ticks.map_or(u64::MAX, |_| self.start.limits().until)
    }

    fn play_as_the_expert(&self) -> Result<String> {
        let mut game = Game::from(Simulation::try_from(self.start.simulation()?)?);
        let last_tick = self.last_tick().min(game.tick() + EXPERTS_TURNS);
        while game.ending().is_none() && game.tick() < last_tick {
            let play = game.advice(Player::Expert, Orders::default())?;
            game.play(play.into());
        }
        let turns = text::counted(game.tick(), "turn");
        let from = if self.start.is_from_a_save() { "From the same save" } else { "On the same deal" };
        Ok(match game.ending() {
            Some("won") => format!("{from} the expert wins in {turns}."),
            Some(_) => format!("{from} the expert is caught after {turns}."),
            None => format!("{from} the expert has not won after {turns}."),
        })
    }
}

pub(crate) struct Session {
    deal: Rc<Deal>,
    pub game: Game,
    outputs: Outputs,
    past: VecDeque<(Rc<Deal>, Snapshot)>,
    /// What the latest tick did, in sentences.
    pub news: Vec<String>,
    /// Where it hurt a penguin, and whether that killed it.
    pub hurt: Vec<(Cell, bool)>,
}

impl Session {
    pub fn new(start: Start, game: Game, mut outputs: Outputs) -> Result<Self> {
        outputs.note(&game)?;
        Ok(Self { deal: Deal::new(start), game, outputs, past: VecDeque::new(), news: Vec::new(), hurt: Vec::new() })
    }

    pub fn outcome(&self) -> Option<Outcome> {
        Limits { until: self.deal.last_tick(), keep_going: false }
            .reached(&self.game)
            .or(self.player().is_none().then_some(Outcome::Ended("lost")))
    }

    /// How the game ended or where it stands, and how the expert does once it has ended.
    pub fn closing(&self) -> Vec<String> {
        let (game, undo) = (&self.game, if self.game.was_undone { ", with undo" } else { "" });
        let (turns, left) = (
            format!("{} on seed {}{undo}", text::counted(game.tick(), "turn"), game.grid().seed()),
            self.penguins_left(),
        );
        let own = match self.outcome().map(Outcome::name) {
            Some("won") => format!("You won in {turns}."),
            Some("lost") => format!("You lost after {turns}: {left}."),
            Some(_) => format!("Time was up after {turns}: {left}."),
            None => return vec![format!("You stopped after {turns}: {left}.")],
        };
        let is_small = game.grid().shape().area().max(game.penguin_count()) <= EXPERTS_VALLEY;
        let experts = self.deal.experts_game.get_or_init(|| is_small.then(|| self.deal.play_as_the_expert().ok())?);
        [own].into_iter().chain(experts.clone()).collect()
    }

    /// Where the player is, alive or dead.
    pub fn player(&self) -> Option<Cell> {
        self.game.position(self.game.player()?)
    }

    /// What the valley's computer player would do, keeping to what is chosen.
    pub fn computers_play(&self, step: Option<Move>, fish: Option<Fish>) -> Result<Play> {
        let play = self.game.advice(self.game.params().player, Orders { step, ..Orders::default() })?;
        if fish.is_none_or(|fish| fish == play.throw.fish) { Ok(play) } else { self.hint(step, fish) }
    }

    /// The same for the expert.
    pub fn hint(&self, step: Option<Move>, fish: Option<Fish>) -> Result<Play> {
        self.game.on_board(|board| board.hint(step, fish))
    }

    fn remember(&mut self) -> Result<()> {
        let snapshot = self.game.snapshot()?;
        self.past.drain(..self.past.len().saturating_sub(UNDO_BYTES / snapshot.bytes()));
        self.past.push_back((self.deal.clone(), snapshot));
        Ok(())
    }

    pub fn play(&mut self, orders: Orders) -> Result<()> {
        self.remember()?;
        let needs_journal = self.outputs.needs_journal(&self.game);
        self.game.keep_journal(needs_journal);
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

    /// Takes back a turn or a restart. The dice go back too, so the same play meets the same luck.
    pub fn undo(&mut self) -> Result<()> {
        let Some((deal, snapshot)) = self.past.pop_back() else {
            self.news = vec!["There is nothing to take back.".into()];
            return Ok(());
        };
        let is_a_turn = self.game.tick() > self.deal.start.first_tick();
        self.game.restore(&snapshot)?;
        self.game.was_undone |= is_a_turn;
        let news = if is_a_turn { "You took a turn back." } else { "You are back in the game that you left." };
        (self.deal, self.news, self.hurt) = (deal, vec![news.into()], Vec::new());
        self.outputs.note(&self.game)
    }

    /// The same game again, or a new one.
    pub fn restart(&mut self, new_seed: Option<u64>) -> Result<()> {
        self.remember()?;
        if new_seed.is_some() {
            self.deal = Deal::new(Start { seed: new_seed, save: None, ..self.deal.start.clone() });
        }
        self.deal.start.begin(&mut self.game, self.deal.start.seed)?;
        let what = if new_seed.is_some() { "A new deal." } else { "The same deal again." };
        (self.news, self.hurt) = (vec![format!("{what} Press u to go back to the game that you left.")], Vec::new());
        self.outputs.note(&self.game)
    }

    pub fn penguins_left(&self) -> String {
        text::counted(self.game.grid().count(PENGUINS), "penguin") + " left"
    }

    /// Returns its closing.
    pub fn finish(self, played: Result<()>) -> Result<Vec<String>> {
        let (outcome, closing) = (self.outcome().unwrap_or(Outcome::Interrupted), self.closing());
        self.outputs.finish(&self.game, played.map(|()| outcome)).map(|_| closing)
    }
}
