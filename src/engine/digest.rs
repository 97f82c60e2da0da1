//! A hash of a run's state, and the test that it has no other.

use super::{AnyModel, AnySimulation, cbor, habits};
use floe_components::host::GridImage;
use std::{
    any::TypeId,
    collections::BTreeMap,
    fmt,
    io::{BufWriter, Write},
    sync::Mutex,
    time::{Duration, Instant},
};
use xxhash_rust::xxh3::Xxh3;

/// A hash of a run's living state, its dice and its tick. Parameters and planned events are not in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(u64);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl AnySimulation {
    /// The run's digest.
    ///
    /// # Panics
    /// If a `Serialize` implementation of the model's fails.
    pub fn digest(&self) -> Digest {
        let mut hasher = Xxh3::new();
        GridImage::numbers(self.grid(), |number| hasher.update(&number.to_le_bytes()));
        self.write_state(&mut BufWriter::new(&mut hasher)).expect("the model's state must be serialisable");
        Digest(hasher.digest())
    }

    /// Writes a snapshot's `state` as it is made, so that a digest takes no memory.
    fn write_state(&self, output: &mut dyn Write) -> Result<(), String> {
        let (model, world) = (&self.model().0, &self.world);
        cbor::write_map_head(output, 3)?;
        cbor::write(&"components", output)?;
        cbor::write_bytes(output, |output| model.typed.write_components(world, output))?;
        cbor::write(&"layers", output)?;
        cbor::write_map_head(output, model.layers.len())?;
        for (name, layer) in BTreeMap::from_iter(model.layers.iter().map(|layer| (layer.name(), layer))) {
            cbor::write(&name, output)?;
            cbor::write_bytes(output, |output| layer.write(world, output))?;
        }
        cbor::write(&"parts", output)?;
        cbor::write_map_head(output, model.parts.len())?;
        for (name, part) in BTreeMap::from_iter(model.parts.iter().map(|part| (&part.name, part))) {
            cbor::write(name, output)?;
            cbor::write_bytes(output, |output| (part.write)(world, output))?;
        }
        Ok(())
    }
}

impl AnyModel {
    /// Refuses systems that keep state outside the world, which no snapshot would hold. Where their type cannot tell,
    /// they are tried once: the model's default run must come out the same with systems that have run it before.
    pub(super) fn check_own_state(&self) -> Result<(), String> {
        static TRIED: Mutex<BTreeMap<TypeId, bool>> = Mutex::new(BTreeMap::new());
        let has_none = self.0.own_state == habits::OwnState::None
            || *self.0.repeats_itself.get_or_init(|| {
                let known = self.0.rust_type.and_then(|key| TRIED.lock().ok()?.get(&key).copied());
                let repeats =
                    known.unwrap_or_else(|| habits::quietly(|| self.repeats_itself()).ok().flatten().unwrap_or(true));
                TRIED.lock().into_iter().for_each(|mut tried| tried.extend(self.0.rust_type.map(|key| (key, repeats))));
                repeats
            });
        let advice = habits::KEEP_IT_IN_A_RESOURCE;
        has_none.ok_or_else(|| {
            format!("has a system that keeps state of its own, as in a `Local`, which a save would lose: {advice}")
        })
    }

    fn repeats_itself(&self) -> Option<bool> {
        /// A prime, so that a counter with a period is caught out of step.
        const TICKS: usize = 211;
        const TIME: Duration = Duration::from_millis(100);
        let (mut simulation, started) = (AnySimulation::new(&self.settings(), 1).ok()?, Instant::now());
        let tick = |simulation: &mut AnySimulation| (simulation.step(), simulation.digest()).1;
        let first: Vec<Digest> = (0..TICKS)
            .map_while(|ticks| (ticks < 3 || started.elapsed() < TIME).then(|| tick(&mut simulation)))
            .collect();
        simulation.has_run = false;
        simulation.reset(&self.settings(), 1).ok()?;
        Some(first.into_iter().all(|digest| digest == tick(&mut simulation)))
    }
}
