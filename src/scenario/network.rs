//! The links that a scenario starts with.

use super::{
    document::Node,
    edge_list::{self, Edge},
    keys,
    names::Names,
};
use crate::{ActorId, AnyModel, Error, Grid, LinkKind, Result, Species, text};
use serde_json::{Value, json};
use std::{collections::HashMap, path::PathBuf};

#[derive(Clone, Copy, Debug)]
struct Link {
    kind: LinkKind,
    /// Places among the actors that the scenario starts with.
    ends: [usize; 2],
    weight: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Network {
    links: Vec<Link>,
    /// Those that it gives.
    pub kinds: Vec<LinkKind>,
    /// How many of a species the edge lists add, in order.
    pub nodes: Vec<(Species, u32)>,
    pub files: Vec<PathBuf>,
    /// As they would be written again.
    entries: Vec<Value>,
    /// Those that have been given, to find a link that is given two.
    weights: HashMap<(LinkKind, [usize; 2]), f64>,
}

/// The kind that a key names, or the only one.
pub(super) fn read_kind(entry: Node, kind: Option<Node>, model: &AnyModel) -> Result<LinkKind> {
    match (kind, &model.0.links[..]) {
        (Some(kind), _) => kind.blame(model.link_kind(kind.text()?)),
        (None, [_]) => Ok(LinkKind::new(0)),
        (None, []) => Err(entry.place().fault(format!("`{}` has no links", model.name()))),
        (None, [(first, _), ..]) => {
            Err(entry.place().fault(format!("say which kind of link, as in kind = \"{first}\"")))
        }
    }
}

impl Network {
    /// `actors` counts those that the scenario starts with.
    pub fn read(entries: Option<Node>, model: &AnyModel, names: &mut Names, actors: &mut u64) -> Result<Self> {
        let mut network = Self::default();
        for entry in entries.map(Node::items).transpose()?.into_iter().flatten() {
            let keys::Link { kind, from, to, weight, file, species, header } = keys::Link::read(entry)?;
            let (kind, mut written) = (read_kind(entry, kind, model)?, entry.json()?);
            match (from.zip(to), file) {
                (Some((from, to)), None) if species.or(header).is_none() => {
                    let (ends, weight) =
                        ([names.read(from)?.1, names.read(to)?.1], weight.map(Node::number).transpose()?);
                    entry.blame(network.add(Link { kind, ends, weight }, model))?;
                }
                (None, Some(file)) if from.or(to).or(weight).is_none() => {
                    let (path, header) = (file.path()?, header.map(Node::truth).transpose()?);
                    let species = species.map(|species| species.blame(model.species(species.text()?))).transpose()?;
                    let mut edges = edge_list::read(&path, &file.blame(super::read_whole(&path))?, header, |name| {
                        names.get(name).is_some()
                    })?;
                    // A table of Floe's own may hold several kinds.
                    edges.retain(|edge| {
                        edge.kind.as_ref().and_then(|name| model.link_kind(name).ok()).is_none_or(|own| own == kind)
                    });
                    species.into_iter().for_each(|species| {
                        network.add_nodes(species, edges.iter().flat_map(|edge| &edge.ends), names, actors)
                    });
                    for edge in edges {
                        network
                            .add_edge(kind, &edge, model, names)
                            .map_err(|error| error.in_file(&path, Some(edge.line)))?;
                    }
                    written["file"] =
                        std::path::absolute(&path).map_err(Error::reading(&path))?.to_string_lossy().into();
                    network.files.push(path);
                }
                _ => {
                    return Err(entry.place().fault(
                        "a link needs `from` and `to`, or else a `file`, which alone takes `species` and `header`",
                    ));
                }
            }
            network.note_kind(kind);
            network.entries.push(written);
        }
        network.weights = HashMap::new();
        Ok(network)
    }

    pub fn note_kind(&mut self, kind: LinkKind) {
        self.kinds.extend((!self.kinds.contains(&kind)).then_some(kind));
    }

    /// In the order of their numbers if all are numbers, and otherwise as they come.
    pub fn add_nodes<'n>(
        &mut self,
        species: Species,
        nodes: impl Iterator<Item = &'n String>,
        names: &mut Names,
        actors: &mut u64,
    ) {
        let (mut new, before) = (Vec::from_iter(nodes.filter(|name| names.get(name).is_none())), *actors);
        if new.iter().all(|name| name.parse::<i64>().is_ok()) {
            new.sort_by_cached_key(|name| name.parse::<i64>().ok());
        }
        for name in new {
            if names.get(name).is_none() {
                names.add_node(name, *actors as usize);
                *actors += 1;
            }
        }
        self.nodes.push((species, (*actors - before) as u32));
    }

    fn add_edge(
        &mut self,
        kind: LinkKind,
        Edge { ends, weight, .. }: &Edge,
        model: &AnyModel,
        names: &Names,
    ) -> Result<()> {
        let find = |name: &str| {
            names.get(name).map(|(_, actor)| *actor).ok_or_else(|| {
                let advice = "list it in `[[actors]]`, or add `species` beside `file` to make an actor of each name";
                Error::Invalid(format!("no actor is named `{}`: {advice}", text::shortened(name)))
            })
        };
        self.add(Link { kind, ends: [find(&ends[0])?, find(&ends[1])?], weight: *weight }, model)
    }

    /// Between places among the actors that the scenario starts with.
    pub fn add_link(&mut self, kind: LinkKind, ends: [usize; 2], weight: Option<f64>, model: &AnyModel) -> Result<()> {
        self.add(Link { kind, ends, weight }, model)
    }

    fn add(&mut self, link: Link, model: &AnyModel) -> Result<()> {
        let Link { kind, ends: [from, to], weight } = link;
        (from != to).ok_or_else(|| Error::invalid("an actor cannot be linked to itself"))?;
        let ends = if model.is_directed(kind) { [from, to] } else { [from.min(to), from.max(to)] };
        match weight.map(|weight| (weight, self.weights.insert((kind, ends), weight))) {
            Some((weight, _)) if !weight.is_finite() => {
                Err(Error::Invalid(format!("a link's weight cannot be {weight}")))
            }
            Some((weight, Some(earlier))) if earlier != weight => {
                Err(Error::Invalid(format!("this link has the weight {weight}, and was given {earlier} before")))
            }
            _ => {
                self.links.push(link);
                Ok(())
            }
        }
    }

    pub fn make(&self, grid: &mut Grid, cast: &[ActorId]) {
        for &Link { kind, ends, weight } in &self.links {
            let [Some(from), Some(to)] = ends.map(|end| grid.find(cast[end])) else { continue };
            match weight {
                Some(weight) => grid.link_weighted(from, to, kind, weight),
                None => grid.link(from, to, kind),
            };
        }
    }

    /// Its entries, or where files or more than `most` links would be needed, a hash of all that it gives.
    pub fn written(&self, most: usize) -> Option<Value> {
        if most == usize::MAX
            || self.entries.len() == self.links.len() && self.files.is_empty() && self.links.len() <= most
        {
            return (!self.entries.is_empty()).then(|| json!(self.entries));
        }
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        let links = self.links.iter().map(|Link { kind, ends, weight }| {
            [kind.number() as u64, ends[0] as u64, ends[1] as u64, weight.unwrap_or(1.0).to_bits()]
        });
        let nodes = self.nodes.iter().flat_map(|&(species, count)| [species.number() as u64, count.into()]);
        links.flatten().chain(nodes).for_each(|word| hasher.update(&word.to_le_bytes()));
        Some(format!("{} with the hash {:016x}", text::counted(self.links.len(), "link"), hasher.digest()).into())
    }
}
