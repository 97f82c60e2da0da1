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

    /// Two names from edge lists that differ only in letter case.
    pub fn alike(&self) -> Option<[&str; 2]> {
        let mut capitalised = HashMap::new();
        self.all[self.listed..].iter().filter(|(name, _)| name.contains(char::is_uppercase)).find_map(|(name, _)| {
            let lower = name.to_lowercase();
            let other = self.index.get(&lower).map(|&place| &self.all[place].0).filter(|other| *other != name);
            other.or_else(|| capitalised.insert(lower, name)).map(|other| [&**other, &**name])
        })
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
