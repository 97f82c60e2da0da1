//! The usual ways to make a network.

use super::Dice;
use std::collections::HashSet;

/// A way to [connect](crate::Grid::connect) some actors, who are taken from the oldest to the youngest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Graph {
    /// This many links between random pairs, no pair twice: Erdős and Rényi's G(n, m).
    Random {
        /// In all.
        links: u64,
    },
    /// A ring, some of whose links lead far: Watts and Strogatz's.
    SmallWorld {
        /// Each is linked with half this many on either side of it.
        neighbours: u32,
        /// The chance that a link's far end is then moved to anyone at random.
        rewire: f64,
    },
    /// Each in turn links to some before it, likelier to those with more links: Barabási and Albert's, from a star.
    Preferential {
        /// How many each makes.
        links_each: u32,
    },
    /// Rows, in which each is linked with the next and with the one below it.
    Lattice {
        /// The length of a row.
        cols: u32,
        /// Whether the edges are joined.
        wraps: bool,
    },
}

impl Graph {
    /// About how many links it makes among so many, or why it cannot be made.
    pub fn links(self, nodes: u32, is_directed: bool) -> Result<u64, String> {
        let pairs = u64::from(nodes) * u64::from(nodes.saturating_sub(1)) / if is_directed { 1 } else { 2 };
        Err(match self {
            _ if nodes == 0 => return Ok(0),
            Self::Random { links } if links > pairs => {
                format!("{nodes} actors have room for {pairs} links, not {links}")
            }
            Self::Random { links } => return Ok(links),
            Self::SmallWorld { rewire, .. } if !(0.0..=1.0).contains(&rewire) => {
                format!("the chance to rewire a link must be from 0 to 1, not {rewire}")
            }
            Self::SmallWorld { neighbours, .. } if neighbours % 2 == 1 => {
                format!("a small world needs an even number of neighbours, not {neighbours}")
            }
            Self::SmallWorld { neighbours: each, .. } | Self::Preferential { links_each: each } if each >= nodes => {
                format!("among {nodes} actors, each cannot be linked with {each} others")
            }
            Self::SmallWorld { neighbours, .. } => return Ok(u64::from(nodes) * u64::from(neighbours / 2)),
            Self::Preferential { links_each } => return Ok(u64::from(nodes) * u64::from(links_each)),
            Self::Lattice { cols, .. } if !nodes.is_multiple_of(cols) => {
                format!("{nodes} actors do not fill rows of {cols}")
            }
            Self::Lattice { .. } => return Ok(2 * u64::from(nodes)),
        })
    }

    /// Pairs of different nodes, some of which may come twice.
    pub(crate) fn pairs(self, nodes: u32, dice: &mut Dice) -> Vec<[u32; 2]> {
        match self {
            _ if nodes < 2 => Vec::new(),
            Self::Random { links } => (0..links).map(|_| random_pair(nodes, dice)).collect(),
            Self::SmallWorld { neighbours, rewire } => small_world(nodes, neighbours / 2, rewire, dice),
            Self::Preferential { links_each } => preferential(nodes, links_each, dice),
            Self::Lattice { cols, wraps } => {
                let onward =
                    |node: u32| [(node, node - node % cols + (node + 1) % cols), (node, (node + cols) % nodes)];
                let pairs = (0..nodes).flat_map(onward).filter(|(from, to)| from < to || wraps && from != to);
                pairs.map(Into::into).collect()
            }
        }
    }
}

#[inline]
pub(crate) fn random_pair(nodes: u32, dice: &mut Dice) -> [u32; 2] {
    let (from, to) = (dice.below(nodes), dice.below(nodes - 1));
    [from, to + u32::from(to >= from)]
}

fn small_world(nodes: u32, reach: u32, rewire: f64, dice: &mut Dice) -> Vec<[u32; 2]> {
    let key = |one: u32, other: u32| (one.min(other), one.max(other));
    let mut pairs =
        Vec::from_iter((1..=reach).flat_map(|way| (0..nodes).map(move |node| [node, (node + way) % nodes])));
    let (mut degrees, mut cut, mut made) = (vec![2 * reach; nodes as usize], HashSet::new(), HashSet::new());
    for [from, to] in &mut pairs {
        if !dice.chance(rewire) || degrees[*from as usize] == nodes - 1 {
            continue;
        }
        let is_taken = |other: u32| {
            let is_on_the_ring = from.abs_diff(other).min(nodes - from.abs_diff(other)) <= reach;
            is_on_the_ring && !cut.contains(&key(*from, other)) || made.contains(&key(*from, other))
        };
        let other = std::iter::repeat_with(|| dice.below(nodes)).find(|&other| !is_taken(other)).unwrap_or(*to);
        cut.insert(key(*from, *to));
        made.insert(key(*from, other));
        degrees[*to as usize] -= 1;
        degrees[other as usize] += 1;
        *to = other;
    }
    pairs
}

fn preferential(nodes: u32, each: u32, dice: &mut Dice) -> Vec<[u32; 2]> {
    let (mut pairs, mut picked_by) = (Vec::from_iter((1..=each).map(|node| [node, 0])), vec![0; nodes as usize]);
    for node in each + 1..nodes {
        let before = pairs.len();
        while pairs.len() < before + each as usize {
            // An end of a random link is a node drawn by its degree.
            let other = dice.pick(pairs[..before].as_flattened());
            if std::mem::replace(&mut picked_by[other as usize], node) != node {
                pairs.push([node, other]);
            }
        }
    }
    pairs
}
