//! What the keys of the full-screen game do. A turn is up to three choices: the move, the fish and its direction.

use super::Session;
use crate::{
    Result,
    outputs::save_aside,
    terminal::fresh_seed,
    valley::{Direction, Fish, Move, Orders, Play, Throw},
};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Default)]
pub(super) struct Controls {
    pub step: Option<Move>,
    pub fish: Option<Fish>,
    pub hint: Option<Play>,
    pub shows_odds: bool,
    pub shows_help: bool,
    pub notice: Option<String>,
    pub has_quit: bool,
}

impl Controls {
    pub fn press(&mut self, key: KeyEvent, session: &mut Session) -> Result<()> {
        let code = match key.code {
            KeyCode::Char(letter) => KeyCode::Char(letter.to_ascii_lowercase()),
            other => other,
        };
        self.notice = None;
        if std::mem::take(&mut self.shows_help) && code != KeyCode::Char('q') {
            return Ok(());
        }
        let is_over = session.outcome().is_some();
        match code {
            KeyCode::Char('s') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                self.notice = Some(save_aside(&session.game).unwrap_or_else(|error| error.to_string()));
            }
            KeyCode::Char('q') => self.has_quit = true,
            KeyCode::Char('?') | KeyCode::F(1) => self.shows_help = true,
            KeyCode::Char('o') => self.shows_odds = !self.shows_odds,
            KeyCode::Char('u') => {
                self.anew();
                session.undo()?
            }
            KeyCode::Char('r') => {
                self.anew();
                session.restart(None)?
            }
            KeyCode::Char('d') => {
                self.anew();
                session.restart(Some(fresh_seed()?))?
            }
            _ if is_over => {}
            KeyCode::Char('h') => self.hint = Some(session.hint(self.step, self.fish)?),
            KeyCode::Backspace | KeyCode::Esc => {
                self.step = self.step.filter(|_| self.fish.take().is_some());
                self.hint = self.hint.map(|_| session.hint(self.step, None)).transpose()?;
            }
            _ => self.choose(code, session)?,
        }
        // A hint follows the choices made so far.
        let is_stale = |hint: &Play| {
            self.step.is_some_and(|step| step != hint.step) || self.fish.is_some_and(|fish| fish != hint.throw.fish)
        };
        if self.hint.as_ref().is_some_and(is_stale) {
            self.hint = Some(session.hint(self.step, self.fish)?);
        }
        Ok(())
    }

    fn anew(&mut self) {
        (self.step, self.fish, self.hint) = Default::default();
    }

    fn choose(&mut self, code: KeyCode, session: &mut Session) -> Result<()> {
        let way = match code {
            KeyCode::Up | KeyCode::Char('n') => Some(Direction::North),
            KeyCode::Right | KeyCode::Char('e') => Some(Direction::East),
            KeyCode::Down | KeyCode::Char('s') => Some(Direction::South),
            KeyCode::Left | KeyCode::Char('w') => Some(Direction::West),
            _ => None,
        };
        let (fish, stands) = (code.as_char().and_then(Fish::of_letter), matches!(code, KeyCode::Char('x' | ' ')));
        match (self.step, self.fish, way) {
            _ if code == KeyCode::Enter => {
                let play = self.hint.map_or_else(|| session.computers_play(self.step, self.fish), Ok)?;
                self.play(play.into(), session)?;
            }
            (None, ..) if stands || way.is_some() => {
                let step = way.map_or(Move::Stand, Move::Step);
                self.step = Some(step);
                if session.is_fatal(step) {
                    self.play(Orders { step: Some(step), ..Orders::default() }, session)?;
                }
            }
            (Some(_), ..) if fish.is_some() => self.fish = fish,
            (Some(step), Some(fish), Some(direction)) => {
                self.play(Play { step, throw: Throw { fish, direction } }.into(), session)?
            }
            (None, ..) => self.notice = Some("First move: an arrow key, or x to stand.".into()),
            (_, None, _) => self.notice = Some("Now choose a fish: g, m or k. Backspace changes your move.".into()),
            _ => self.notice = Some("Now throw it: an arrow key.".into()),
        }
        Ok(())
    }

    fn play(&mut self, orders: Orders, session: &mut Session) -> Result<()> {
        self.anew();
        session.play(orders)
    }
}
