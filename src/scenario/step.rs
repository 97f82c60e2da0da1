//! One step of a script: what is done, and what must then hold.

use super::{
    Start,
    document::{Node, Place},
    expectation::{Expectation, Quantity, Wanted, WantedLink, outcomes},
    keys::{self, ExpectedActor, ExpectedLink},
    landscape::Landscape,
    map::Map,
    network::read_kind,
};
use crate::{Result, engine::Input, text};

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
        let keys::Step {
            input,
            ticks,
            expect,
            expect_mean: means,
            expect_actors: actors,
            expect_links: links,
            expect_map: map,
            expect_layers: layers,
        } = keys::Step::read(step)?;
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
        for node in links.map(Node::items).transpose()?.into_iter().flatten() {
            expectations.push((node.place(), read_link(node, start)?));
        }
        if let Some(node) = map {
            expectations.push((node.place(), Expectation::Map(Map::read(node, &model.0.legend)?)));
        }
        let layers = Landscape::read_all(layers, model, start.size())?.into_iter();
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
    let pose = model.pose_names().filter(|_| start.usual_shape().is_continuous());
    let (keys, own) = ExpectedActor::read_with(entry, model.fields().chain(pose.map(|name| name as &str)))?;
    let (named, count) =
        (keys.name.map(|name| names.read(name)).transpose()?, keys.count.map(Wanted::number).transpose()?);
    let mut fields = Vec::new();
    if let Some(node) = keys.species {
        fields.push((
            "species".into(),
            Wanted::Exactly(model.species_name(node.blame(model.species(node.text()?))?).into()),
        ));
    }
    if let Some(node) = keys.at {
        fields.push(("at".into(), Wanted::Exactly(super::drawing::at(node.cell()?))));
    }
    if let Some(node) = keys.alive {
        fields.push(("alive".into(), Wanted::Exactly(node.truth()?.into())));
    }
    for (key, node) in keys.row.map(|row| ("row", row)).into_iter().chain(keys.col.map(|col| ("col", col))).chain(own) {
        fields.push((key.into(), Wanted::read(node)?));
    }
    if fields.is_empty() && count.is_none() {
        return Err(entry.place().fault("this entry expects nothing of its actor"));
    }
    Ok(Expectation::Actor { named, count, fields })
}

fn read_link(entry: Node, start: &Start) -> Result<Expectation> {
    let ExpectedLink { kind, from, to, weight, count } = ExpectedLink::read(entry)?;
    let named = |name: Option<Node>| name.map(|name| start.drawing.names.read(name)).transpose();
    Ok(Expectation::Link(WantedLink {
        kind: read_kind(entry, kind, start.model())?,
        ends: [named(from)?, named(to)?],
        weight: weight.map(Wanted::number).transpose()?,
        count: count.map(Wanted::number).transpose()?,
    }))
}
