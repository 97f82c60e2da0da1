//! Input that can be known to do nothing. A flag is refused for it, and a file, which must still open, is warned of.

use super::Start;
use crate::{Change, Error, Result, text};

impl Start {
    /// Refuses a parameter whose value can have no effect on the run.
    pub(crate) fn expect_effect(&self, name: &str) -> Result<()> {
        self.why_no_effect(name)?.map_or(Ok(()), |why| Err(Error::Invalid(why)))
    }

    /// What its scenario gives that does nothing, or may be a slip. `last_tick` is where the run stops for good, unless it is saved.
    pub fn warnings(&self, last_tick: Option<u64>) -> Vec<String> {
        let is_the_files = |name: &str| {
            !self.overridden.contains(&name)
                && self.settings.spec(name).is_ok_and(|spec| self.settings.get(name).ok() != Some(&spec.default))
        };
        let params = self.written_at.iter().filter(|(name, _)| is_the_files(name));
        let mut faults: Vec<Error> =
            params.filter_map(|(name, place)| Some(place.fault(self.why_no_effect(name).ok()??))).collect();
        let last_tick = last_tick.unwrap_or(u64::MAX);
        let mut late = self.event_places.iter().filter(|(tick, _)| *tick > last_tick);
        if let Some((tick, place)) = late.next() {
            let more = Some(late.count())
                .filter(|&more| more > 0)
                .map(|more| format!(", nor will {more} more"))
                .unwrap_or_default();
            faults.push(place.fault(format!(
                "the run stops at tick {last_tick}, so the event at tick {tick} will never happen{more}"
            )));
        }
        let alike = self.drawing.network.files.first().and_then(|file| Some((file, self.drawing.names.alike()?)));
        faults.extend(alike.map(|(file, names)| {
            let [one, other] = names.map(text::shortened);
            Error::Invalid(format!("`{one}` and `{other}` differ only in case, and are two actors")).in_file(file, None)
        }));
        faults.iter().map(Error::to_string).collect()
    }

    fn why_no_effect(&self, name: &str) -> Result<Option<String>> {
        let model = &self.model().0;
        let mut given_layers = self.drawing.layers.iter().map(|layer| &model.layers[layer.layer]);
        let drawn_layers = model.layers.iter().filter(|layer| self.drawing.map.is_some() && layer.unmarked().is_some());
        let users = model.layers.iter().filter(|layer| layer.start_params().contains(&name));
        let replaced: Vec<_> = given_layers.by_ref().chain(drawn_layers).map(|layer| layer.name()).collect();
        let (layers, is_population) =
            (Vec::from_iter(users.map(|layer| layer.name())), model.population_params.contains(&name));
        let is_replaced = layers.iter().all(|layer| replaced.contains(layer))
            && (!is_population || self.drawing.population().is_some() && self.agrees_with_the_map(name) != Some(true));
        let why = match layers.first() {
            _ if is_replaced && is_population => {
                self.drawing.population().map(|what| format!("the {what} decides who the run starts with"))
            }
            Some(layer) if is_replaced => Some(format!("the scenario gives the layer `{layer}`")),
            _ => self.overriding_event(name)?,
        };
        Ok(why.map(|why| format!("`{name}` has no effect, because {why}")))
    }

    /// An event that gives a parameter another value before the first tick, if the set-up is the same with either.
    fn overriding_event(&self, name: &str) -> Result<Option<String>> {
        let tick = self.first_tick();
        let mut values =
            self.events.iter().filter(|event| event.tick == tick).filter_map(|event| match &event.change {
                Change::Set(set, value) if set == name => Some(value),
                _ => None,
            });
        let Some(value) = values.next_back() else { return Ok(None) };
        let mut other = self.clone();
        other.settings.set(name, value.clone())?;
        let digest = |start: &Self| start.built().map(|simulation| simulation.digest());
        let is_overridden = other.settings.get(name)? != self.settings.get(name)? && digest(&other)? == digest(self)?;
        Ok(is_overridden
            .then(|| format!("an event at tick {tick} sets it to {} before the first tick runs", text::bare(value))))
    }
}
