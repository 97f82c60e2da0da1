//! The terminal views.

pub(crate) mod game;
mod pace;
mod palette;
mod screen;
pub(crate) mod signals;
pub(crate) mod viewer;
mod widgets;

pub(crate) use pace::{Pace, Pacer};

use crate::{Error, Result};
use rand::{TryRng, rngs::SysRng};

/// A seed from the system, short enough to copy by eye.
pub(crate) fn fresh_seed() -> Result<u64> {
    let failed = |error| Error::Invalid(format!("no seed could be drawn ({error}): give --seed"));
    SysRng.try_next_u32().map(u64::from).map_err(failed)
}
