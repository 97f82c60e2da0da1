//! Where to draw the nodes of a network that has no space: as far apart on the page as they are along its links.
//!
//! It is stress minimisation by stochastic gradient descent, with dice of its own, so a network always looks the same.

use floe_components::{Dice, Vector, math};
use std::collections::VecDeque;

const ROUNDS: u32 = 24;
/// About how many distances are kept true. In a large network they are only those to a few nodes, the pivots.
const DISTANCES: usize = 100_000;

struct Spring {
    ends: [usize; 2],
    length: f64,
    stiffness: f64,
    /// Whether the second end gives way too.
    is_mutual: bool,
}

/// A point for each node, from 0 to 1 both ways. Each node has a number that decides where it starts.
pub(super) fn embed(numbers: &[u64], links: &[[u32; 2]]) -> Vec<Vector> {
    let mut springs = springs(numbers.len(), links);
    Dice::new(0).shuffle(&mut springs);
    let start = |mut dice: Dice| Vector::new(dice.fraction(), dice.fraction());
    let mut points: Vec<Vector> = numbers.iter().copied().map(Dice::new).map(start).collect();
    let longest = springs.iter().map(|spring| spring.length).fold(1.0, f64::max);
    for round in 0..ROUNDS {
        let pace = 0.05 * math::powf(20.0 * longest * longest, 1.0 - f64::from(round) / f64::from(ROUNDS - 1));
        for &Spring { ends: [one, other], length, stiffness, is_mutual } in &springs {
            let way = points[other] - points[one];
            let pull = (way - way.unit() * length) * (0.5 * (pace * stiffness).min(1.0));
            points[one] += pull;
            points[other] -= if is_mutual { pull } else { Vector::ZERO };
        }
    }
    let corner = |pick: fn(f64, f64) -> f64| {
        points.iter().copied().reduce(|a, b| Vector::new(pick(a.x, b.x), pick(a.y, b.y))).unwrap_or_default()
    };
    let (low, high) = (corner(f64::min), corner(f64::max));
    let side = (high - low).x.max((high - low).y).max(1.0) * 1.04;
    points.iter().map(|&point| (point - (low + high) / 2.0) / side + Vector::new(0.5, 0.5)).collect()
}

fn springs(nodes: usize, links: &[[u32; 2]]) -> Vec<Spring> {
    let (mut neighbours, mut springs) = (vec![Vec::new(); nodes], Vec::new());
    for ends @ [one, other] in links.iter().map(|link| link.map(|end| end as usize)) {
        neighbours[one].push(other);
        neighbours[other].push(one);
        springs.push(Spring { ends, length: 1.0, stiffness: 1.0, is_mutual: true });
    }
    let pivots = (DISTANCES / nodes.max(1)).max(12).min(nodes);
    let hops = Vec::from_iter(
        (0..pivots).map(|pivot| pivot * nodes / pivots).map(|node| (node, hops_from(node, &neighbours))),
    );
    // Parts that no link joins are kept a little way apart.
    let apart = hops.iter().flat_map(|(_, hops)| hops.iter().flatten().copied()).max().unwrap_or(0) / 2 + 2;
    for (pivot, hops) in hops {
        let far =
            hops.into_iter().map(|hops| f64::from(hops.unwrap_or(apart))).enumerate().filter(|(_, hops)| *hops > 1.0);
        springs.extend(far.map(|(node, length)| Spring {
            ends: [node, pivot],
            length,
            stiffness: (nodes as f64 / pivots as f64).sqrt() / (length * length),
            is_mutual: false,
        }));
    }
    springs
}

fn hops_from(start: usize, neighbours: &[Vec<usize>]) -> Vec<Option<u32>> {
    let (mut hops, mut queue) = (vec![None; neighbours.len()], VecDeque::from([(start, 0)]));
    hops[start] = Some(0);
    while let Some((node, so_far)) = queue.pop_front() {
        for &next in &neighbours[node] {
            if hops[next].is_none() {
                hops[next] = Some(so_far + 1);
                queue.push_back((next, so_far + 1));
            }
        }
    }
    hops
}
