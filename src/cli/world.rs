//! From a command's WORLD and flags to a simulation that is ready to run.

use super::args::WorldArgs;
use crate::{AnyModel, AnySimulation, Error, Limits, Result, text};
use rand::{TryRng, rngs::SysRng};

impl WorldArgs {
    pub fn start(&self, models: &[AnyModel]) -> Result<(AnySimulation, Limits)> {
        let model = match (&self.world, models) {
            (Some(name), _) => find_model(&name.to_string_lossy(), models)?,
            (None, [only]) => only,
            (None, _) => return Err(Error::invalid("name a world, such as `sea`")),
        };
        let mut settings = model.settings();
        self.set.iter().try_for_each(|(name, value)| settings.set(name, value.as_str()))?;
        let mut simulation = AnySimulation::new(&settings, self.seed.map_or_else(fresh_seed, Ok)?)?;
        simulation.burn_in(self.burn_in.unwrap_or(0));
        Ok((simulation, Limits { until: self.ticks.unwrap_or(model.tick_limit()), keep_going: self.keep_going }))
    }
}

pub(super) fn find_model<'a>(name: &str, models: &'a [AnyModel]) -> Result<&'a AnyModel> {
    Ok(&models[text::find("model", name, models.iter().map(AnyModel::name))?])
}

/// A seed from the system, short enough to copy by eye.
pub(crate) fn fresh_seed() -> Result<u64> {
    let drawn =
        SysRng.try_next_u32().map_err(|error| Error::Invalid(format!("no seed could be drawn ({error}): give --seed")));
    drawn.map(u64::from)
}
