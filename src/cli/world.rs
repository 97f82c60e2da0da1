//! From a command's WORLD and flags to the start of a run, and to the files that it writes.

use super::{
    args::{KeepArgs, TableArgs, WorldArgs},
    warn,
};
use crate::{AnyModel, AnySimulation, Error, OutputFiles, Result, Start, outputs::Outputs, terminal::signals, text};

/// Sets the parameters of `--set` flags.
pub(super) fn set_all(start: &mut Start, typed: &[(String, String)]) -> Result<()> {
    for (place, (name, value)) in typed.iter().enumerate() {
        let before = start.settings().get(name)?.clone();
        start.set(name, value.as_str())?;
        if typed[..place].iter().any(|(earlier, _)| text::fold(earlier) == text::fold(name))
            && *start.settings().get(name)? != before
        {
            return Err(Error::Invalid(format!(
                "--set gives `{}` two values, and the first would do nothing",
                text::fold(name)
            )));
        }
    }
    Ok(())
}

impl WorldArgs {
    /// Flags override a file, and a file overrides the defaults.
    pub fn start(&self, models: &[AnyModel], will_be_saved: bool) -> Result<Start> {
        let mut start = match (&self.world, models) {
            (Some(world), _) => Start::open(world, models)?,
            (None, [only]) => Start::of(only),
            (None, _) => {
                let names: String = models.iter().map(|model| format!("`{}`, ", model.name())).collect();
                return Err(Error::Invalid(format!("name a world: {names}a scenario file or a save")));
            }
        };
        set_all(&mut start, &self.set)?;
        (start.seed, start.ticks, start.burn_in) =
            (self.seed.or(start.seed), self.ticks.or(start.ticks), self.burn_in.or(start.burn_in));
        (start.keep_going, start.threads) =
            (self.keep_going.unwrap_or(start.keep_going), self.threads.map(usize::from));
        warn(&start.warnings((!will_be_saved).then_some(start.limits().until)));
        Ok(start)
    }

    /// For a single run, which draws a seed if it has none and no dice of its own.
    pub fn seeded_start(&self, models: &[AnyModel], keep: &KeepArgs) -> Result<Start> {
        let mut start = self.start(models, keep.save.is_some())?;
        if start.seed.is_none() && start.save.is_none() {
            start.seed = Some(crate::terminal::fresh_seed()?);
        }
        Ok(start)
    }
}

impl KeepArgs {
    pub fn files(&self, tables: &TableArgs) -> OutputFiles {
        let (Self { save, save_every, record }, TableArgs { series, actors, links, lives, layer, every, plot }) =
            (self.clone(), tables.clone());
        let layers = layer.into_iter().map(|(name, path)| (name, crate::files::expand_home(path.as_ref()))).collect();
        OutputFiles { save, save_every, record, series, actors, links, lives, layers, every, plot }
    }

    /// For a run that is watched or played.
    pub fn open(&self, start: &Start, simulation: &AnySimulation) -> Result<Outputs> {
        signals::listen();
        Outputs::open(&self.files(&TableArgs::default()), start, simulation)
    }
}
