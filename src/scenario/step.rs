//! One step of a script: what is done, and what must then hold.

use super::{
    Start,
    document::{Node, Place},
    expectation::{Expectation, Quantity, Wanted},
    map::Map,
    numbers::Numbers,
};
use crate::{AnyModel, Outcome, Result, engine::Input, text};

/// The outcome of a run that has not ended.
pub(super) const RUNNING: &str = "running";

/// Every outcome that a step can expect.
pub(super) fn outcomes(model: &AnyModel) -> Vec<&'static str> {
    model.0.endings.iter().map(|ending| ending.outcome).chain([Outcome::TickLimit.name(), RUNNING]).collect()
}

pub(super) struct Step {
    pub place: Place,
    pub input: Option<Input>,
    pub ticks: u64,
    pub expectations: Vec<(Place, Expectation)>,
    pub means: Vec<(Place, Quantity, Wanted)>,
}

impl Step {
    pub fn read(step: Node, start: &Start) -> Result<Self> {
        let model = start.model();
        let [input, ticks, expect, means, actors, map, layers] =
            step.keys(["input", "ticks", "expect", "expect_mean", "expect_actors", "expect_map", "expect_layers"])?;
        let ticks = ticks.map_or(Ok(1), |ticks| ticks.whole(0..=u64::MAX))?;
        if let Some(input) = input.filter(|_| ticks == 0) {
            return Err(input.place().fault("a step of 0 ticks cannot use its `input`"));
        }
        let mut expectations = Vec::new();
        for node in expect.map_or(Ok(vec![]), Node::entries)? {
            let expectation = if text::fold(node.key) == "outcome" {
                let outcomes = outcomes(model);
                Expectation::Outcome(outcomes[node.blame(text::find("outcome", node.text()?, &outcomes))?])
            } else {
                Expectation::Quantity(Quantity::read(node, model)?, Wanted::number(node)?)
            };
            expectations.push((node.place(), expectation));
        }
        for node in actors.map(Node::items).transpose()?.into_iter().flatten() {
            expectations.push((node.place(), read_actor(node, start)?));
        }
        if let Some(node) = map {
            expectations.push((node.place(), Expectation::Map(Map::read(node, &model.0.legend)?)));
        }
        let layers = Numbers::read_all(layers, model)?.into_iter();
        expectations.extend(layers.map(|numbers| (numbers.place.clone(), Expectation::Layer(numbers))));
        let means = means.map_or(Ok(vec![]), Node::entries)?.into_iter();
        Ok(Self {
            place: step.place(),
            input: input.map(|input| input.blame(model.input(&input.json()?))).transpose()?,
            ticks,
            expectations,
            means: means
                .map(|node| Ok((node.place(), Quantity::read(node, model)?, Wanted::number(node)?)))
                .collect::<Result<_>>()?,
        })
    }
}

fn read_actor(entry: Node, start: &Start) -> Result<Expectation> {
    let (model, names) = (start.model(), &start.drawing.names);
    let keys = ["name", "count", "species", "at", "alive", "row", "col"];
    let keys: Vec<&str> = keys.into_iter().chain(model.0.fields.iter()).collect();
    let (mut named, mut count, mut fields) = (None, None, Vec::new());
    for node in entry.entries()? {
        let key = keys[node.blame(text::find("key", node.key, &keys))?];
        let wanted = match key {
            "name" => {
                let name = text::find("actor named", node.text()?, names.iter().map(|(name, _)| name));
                named = Some(names[node.blame(name)?].clone());
                continue;
            }
            "count" => {
                count = Some(Wanted::number(node)?);
                continue;
            }
            "species" => Wanted::Exactly(model.species_name(node.blame(model.species(node.text()?))?).into()),
            "at" => Wanted::Exactly(super::drawing::at(node.cell()?)),
            "alive" => Wanted::Exactly(node.truth()?.into()),
            _ => Wanted::read(node)?,
        };
        fields.push((key.into(), wanted));
    }
    if fields.is_empty() && count.is_none() {
        return Err(entry.place().fault("this entry expects nothing of its actor"));
    }
    Ok(Expectation::Actor { named, count, fields })
}
