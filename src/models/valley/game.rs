//! The valley as a library: deal it or build it, ask about it, and move anyone in it.

use super::*;
use crate::AnySimulation;
use std::{
    fmt,
    ops::{Deref, DerefMut},
};

/// One game of the valley. It reads as its [`Simulation`], and prints as its board.
///
/// Whatever would make an impossible valley is an error, and changes nothing.
///
/// ```
/// use floe::{prelude::*, valley::*};
///
/// let mut game = Game::empty(2, 3, 1)?;
/// game.add_player(Cell::new(2, 1))?;
/// game.add_protrusion(Cell::new(1, 3))?;
/// let pip = game.add_penguin(Cell::new(1, 2), GENTOO)?;
/// game.move_penguin(pip, Urge::Forced(Direction::East))?;
/// assert_eq!(game.health(pip), Some(Health::new(2)));
/// assert_eq!(game.to_string(), ". G *\n@ . .\n");
/// assert!(game.add_penguin(Cell::new(2, 1), KING).is_err());
///
/// let mut game = Game::deal(3, 5, 2, 1)?;
/// while game.ending().is_none() {
///     game.play(Orders::default());
/// }
/// assert_eq!(game.ending(), Some("won"));
/// # Ok::<(), floe::Error>(())
/// ```
pub struct Game(Simulation<Valley>);

impl Game {
    /// A valley with protrusions, the player and this many penguins. For other parameters, convert a [`Simulation`].
    pub fn deal(rows: u32, cols: u32, penguins: u32, seed: u64) -> Result<Self> {
        Simulation::new(Valley { rows, cols, penguins, ..Valley::default() }, seed).map(Self)
    }

    /// A valley with nothing in it.
    pub fn empty(rows: u32, cols: u32, seed: u64) -> Result<Self> {
        Simulation::empty(Valley { rows, cols, ..Valley::default() }, seed).map(Self)
    }

    /// Its rows and columns.
    pub fn size(&self) -> (u32, u32) {
        (self.grid().shape().rows(), self.grid().shape().cols())
    }

    /// Puts a protrusion on an empty cell.
    pub fn add_protrusion(&mut self, cell: Cell) -> Result<ActorId> {
        self.add(PROTRUSION, cell)
    }

    /// Puts the one player on an empty cell.
    pub fn add_player(&mut self, cell: Cell) -> Result<ActorId> {
        self.add(PLAYER, cell)
    }

    /// Puts a [`GENTOO`], [`MACARONI`] or [`KING`] on a cell that holds nothing but penguins.
    pub fn add_penguin(&mut self, cell: Cell, species: Species) -> Result<ActorId> {
        match PENGUINS.contains(species) {
            true => self.add(species, cell),
            false => Err(Error::invalid("a penguin is a GENTOO, a MACARONI or a KING")),
        }
    }

    fn add(&mut self, species: Species, cell: Cell) -> Result<ActorId> {
        self.place(species, cell).map(|actor| self.grid().id(actor))
    }

    /// Whether a protrusion is on a cell.
    pub fn has_protrusion(&self, cell: Cell) -> bool {
        self.grid().count_on(cell, PROTRUSION) > 0
    }

    /// How many penguins are on a cell.
    pub fn penguins_on(&self, cell: Cell) -> u32 {
        self.grid().count_on(cell, PENGUINS)
    }

    /// The penguins that are left. [`ActorId::species`] tells them apart.
    pub fn penguins(&self) -> impl Iterator<Item = ActorId> {
        self.grid().actors(PENGUINS).map(|penguin| self.grid().id(penguin))
    }

    /// How many penguins are left.
    pub fn penguin_count(&self) -> u32 {
        self.grid().count(PENGUINS)
    }

    /// The player, alive or dead.
    pub fn player(&self) -> Option<ActorId> {
        let grid = self.grid();
        living_player(grid).or_else(|| grid.remains(PLAYER).next()).map(|player| grid.id(player))
    }

    /// Where someone is. A dead player stays, and a dead penguin has left the valley.
    pub fn position(&self, who: ActorId) -> Option<Cell> {
        self.grid().find(who).map(|actor| self.grid().cell(actor))
    }

    /// The health of someone who is alive.
    pub fn health(&self, who: ActorId) -> Option<Health> {
        self.living(who).map(|actor| *self.view().get(actor))
    }

    /// Whether someone is alive.
    pub fn is_alive(&self, who: ActorId) -> bool {
        self.living(who).is_some()
    }

    fn living(&self, who: ActorId) -> Option<Actor> {
        self.grid().find(who).filter(|&actor| self.grid().is_alive(actor))
    }

    fn living_player(&self) -> Result<Actor> {
        living_player(self.grid()).ok_or_else(|| Error::invalid("the valley has no living player"))
    }

    /// The player stands or steps, and nothing else happens.
    pub fn move_player(&mut self, step: Move) -> Result<()> {
        self.living_player().map(|player| self.act(|valley| step_player(valley, player, step)))
    }

    /// The player dies.
    pub fn kill_player(&mut self) -> Result<()> {
        self.living_player().map(|player| self.act(|valley| valley.fell(player)))
    }

    /// One penguin moves, and nothing else happens.
    pub fn move_penguin(&mut self, who: ActorId, urge: Urge) -> Result<()> {
        let penguin = self.living(who).filter(|_| PENGUINS.contains(who.species()));
        let penguin = penguin.ok_or_else(|| Error::invalid("that is not a living penguin"))?;
        self.act(|valley| move_penguin(valley, penguin, urge));
        Ok(())
    }

    /// All the penguins move, with this fish in the air. Returns whether it was noticed.
    pub fn move_penguins(&mut self, throw: Throw) -> bool {
        let chance = self.params().notice_chance;
        self.act(|valley| {
            let noticed = valley.dice().chance(chance);
            move_all_penguins(valley, noticed.then_some(throw));
            noticed
        })
    }

    /// Plays a whole tick, and returns what the player did in it.
    pub fn play(&mut self, orders: Orders) -> Turn {
        *self.world_mut().resource_mut() = orders;
        self.step();
        *self.world().resource()
    }

    /// What a computer player would do, keeping to what is ordered. Asking changes nothing.
    pub fn advice(&self, player: Player, orders: Orders) -> Result<Play> {
        self.on_board(|board| player.choose(board, orders))
    }

    /// The exact chance that the player lives through a tick with this move and throw.
    pub fn survival_chance(&self, play: Play) -> Result<f64> {
        self.on_board(|board| survival_chance(board, play))
    }

    /// Asks a question of the board as a computer player sees it.
    pub fn on_board<R>(&self, question: impl FnOnce(&Board) -> R) -> Result<R> {
        let (view, player) = (self.view(), self.living_player()?);
        Ok(question(&Board::new(&view, self.params(), player, &|actor| *view.get(actor))))
    }
}

impl From<Simulation<Valley>> for Game {
    fn from(simulation: Simulation<Valley>) -> Self {
        Self(simulation)
    }
}

impl Deref for Game {
    type Target = Simulation<Valley>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        AnySimulation::fmt(self, f)
    }
}
