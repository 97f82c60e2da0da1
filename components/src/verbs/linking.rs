//! The verbs of networks. A link joins two living actors wherever they are, and goes when either dies.

use super::Grid;
use crate::{
    Actor, Found, Graph, Group, LinkKind,
    memory::OutOfMemory,
    space::{Links, MAX_LINKS},
    values::random_pair,
};

/// Why a network cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum GraphError {
    /// There is no such graph of those actors.
    #[error("{0}")]
    Impossible(String),
    /// It would not fit.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

impl Grid {
    /// The most links of one kind that a world can hold.
    pub const MAX_LINKS: u64 = MAX_LINKS;

    /// Those of a kind, for some who must be alive.
    #[inline]
    #[track_caller]
    fn links_of<const N: usize>(&self, actors: [Actor; N], kind: LinkKind) -> &Links {
        self.expect_unlimited();
        let are_alive = actors.into_iter().all(|actor| self.population.standing(actor).is_some());
        assert!(are_alive, "the dead have no links, and can be given none: ask `is_alive`");
        let advice = "add it with `model.links(..)` in `declare`";
        self.links
            .get(kind.number())
            .unwrap_or_else(|| panic!("the model has no kind of link {}: {advice}", kind.number()))
    }

    /// Links one actor to another with a weight of 1, and returns false if they were linked already.
    #[track_caller]
    pub fn link(&mut self, from: Actor, to: Actor, kind: LinkKind) -> bool {
        self.insert_link([from, to], kind, None)
    }

    /// As [`Grid::link`] with a weight, which replaces that of a link that is there.
    #[track_caller]
    pub fn link_weighted(&mut self, from: Actor, to: Actor, kind: LinkKind, weight: f64) -> bool {
        assert!(weight.is_finite(), "a link's weight cannot be {weight}");
        self.insert_link([from, to], kind, Some(weight))
    }

    #[track_caller]
    fn insert_link(&mut self, [from, to]: [Actor; 2], kind: LinkKind, weight: Option<f64>) -> bool {
        self.links_of([from, to], kind);
        assert!(from != to, "an actor cannot be linked to itself");
        self.links[kind.number()].insert(from, to, weight)
    }

    /// Cuts a link, and returns whether it was there.
    #[track_caller]
    pub fn unlink(&mut self, from: Actor, to: Actor, kind: LinkKind) -> bool {
        self.is_linked(from, to, kind) && self.links[kind.number()].remove(from, to)
    }

    /// Whether a link leads from one actor to another. One that is not directed leads both ways.
    #[track_caller]
    pub fn is_linked(&self, from: Actor, to: Actor, kind: LinkKind) -> bool {
        self.weight(from, to, kind).is_some()
    }

    /// The weight of that link, if it is there.
    #[track_caller]
    pub fn weight(&self, from: Actor, to: Actor, kind: LinkKind) -> Option<f64> {
        let links = self.links_of([], kind);
        (self.is_alive(from) && self.is_alive(to)).then(|| links.outgoing.weight(from.record, to)).flatten()
    }

    /// Those to whom an actor's links lead, from the oldest to the youngest.
    #[inline]
    #[track_caller]
    pub fn linked(&self, actor: Actor, kind: LinkKind) -> Found<Actor> {
        self.links_of([actor], kind).outgoing.copy_of(actor.record)
    }

    /// Those whose links lead to an actor, in the same order.
    #[inline]
    #[track_caller]
    pub fn linked_to(&self, actor: Actor, kind: LinkKind) -> Found<Actor> {
        self.links_of([actor], kind).incoming().copy_of(actor.record)
    }

    /// How many an actor has [linked](Grid::linked).
    #[inline]
    #[track_caller]
    pub fn degree(&self, actor: Actor, kind: LinkKind) -> u32 {
        self.links_of([actor], kind).outgoing.of(actor.record).len() as u32
    }

    /// One of [`Grid::linked`], each as likely as another. It draws once.
    #[inline]
    #[track_caller]
    pub fn random_linked(&mut self, actor: Actor, kind: LinkKind) -> Option<Actor> {
        let degree = self.degree(actor, kind);
        self.links[kind.number()].outgoing.of(actor.record).get(self.dice.below(degree) as usize).copied()
    }

    /// How many links of a kind there are.
    #[track_caller]
    pub fn count_links(&self, kind: LinkKind) -> u64 {
        self.links_of([], kind).count
    }

    /// Each link of a kind with its weight, in the order of [`Grid::actors`] and then of [`Grid::linked`]. One that is
    /// not directed comes once, from the older.
    #[track_caller]
    pub fn links(&self, kind: LinkKind) -> impl Iterator<Item = (Actor, Actor, f64)> {
        let links = self.links_of([], kind);
        self.actors(Group::ALL).flat_map(move |from| {
            let all = links.outgoing.of(from.record).iter().zip(links.outgoing.weights_of(from.record));
            all.filter(move |(to, _)| links.is_directed() || from.seniority() < to.seniority())
                .map(move |(&to, weight)| (from, to, weight))
        })
    }

    /// Links the living of a species or group as a graph has it, besides the links that are there. For a random one it
    /// draws all the pairs, and then another for each that was linked already.
    #[track_caller]
    pub fn connect(&mut self, group: impl Into<Group>, kind: LinkKind, graph: Graph) -> Result<(), GraphError> {
        let (is_directed, before) = (self.links_of([], kind).is_directed(), self.count_links(kind));
        let (group, mut actors) = (group.into(), Vec::new());
        self.population.list(group, &mut actors);
        actors.sort_unstable_by_key(|actor| actor.seniority());
        let nodes = actors.len() as u32;
        let count = graph.links(nodes, is_directed).map_err(GraphError::Impossible)?;
        if matches!(graph, Graph::Random { .. }) && before > 0 {
            let is_within = |actor: Actor| group.contains(self.species(actor));
            let within = self.links(kind).filter(|link| is_within(link.0) && is_within(link.1)).count() as u64;
            Graph::Random { links: count + within }.links(nodes, is_directed).map_err(GraphError::Impossible)?;
        }
        (before + count <= MAX_LINKS)
            .ok_or_else(|| GraphError::Impossible(format!("{count} links are more than the limit of {MAX_LINKS}")))?;
        Links::memory(count).check(|| format!("a network of {count} links"))?;
        let links = &mut self.links[kind.number()];
        links.insert_all(&actors, &graph.pairs(nodes, &mut self.dice));
        while matches!(graph, Graph::Random { .. }) && links.count < before + count {
            let [from, to] = random_pair(nodes, &mut self.dice).map(|place| actors[place as usize]);
            links.insert(from, to, None);
        }
        Ok(())
    }
}
