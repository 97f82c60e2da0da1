//! The names that a scenario gives its actors.

use super::document::Node;
use crate::{Result, text};
use std::collections::HashMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    /// Each with its actor's place among those that the scenario starts with.
    pub all: Vec<(String, usize)>,
    /// Places in `all`. A listed actor's name is folded, and one from an edge list is as it is there.
    index: HashMap<String, usize>,
    listed: usize,
}

impl Names {
    /// Returns false if another has the name.
    pub fn add_listed(&mut self, name: &str, actor: usize) -> bool {
        self.listed += 1;
        self.all.push((name.into(), actor));
        self.index.insert(text::fold(name), self.all.len() - 1).is_none()
    }

    pub fn add_node(&mut self, name: &str, actor: usize) {
        self.index.insert(name.into(), self.all.len());
        self.all.push((name.into(), actor));
    }

    pub fn get(&self, name: &str) -> Option<&(String, usize)> {
        let listed = || self.index.get(&text::fold(name)).filter(|&&place| place < self.listed);
        self.index.get(name).or_else(|| (self.listed > 0).then(listed)?).map(|&place| &self.all[place])
    }

    /// Or an error that suggests the nearest.
    pub fn find(&self, name: &str) -> Result<&(String, usize)> {
        let some = || self.all.iter().take(40).map(|(name, _)| name);
        self.get(name).map_or_else(|| text::find("actor named", name, some()).map(|place| &self.all[place]), Ok)
    }

    pub(super) fn read(&self, node: Node) -> Result<(String, usize)> {
        node.blame(self.find(&text::bare(&node.json()?)).cloned())
    }
}
