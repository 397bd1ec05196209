//! The same search on one thread with std's collections, to check the job against.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use crate::grid::Grid;
use crate::{Agent, MOST_EXPANSIONS, Route};

pub fn find_route(grid: &Grid, agent: &Agent) -> Option<Route> {
    let mut best = HashMap::from([(agent.goal, Route { cost: 0, next: agent.goal })]);
    let mut open = BinaryHeap::from([Reverse((0, Reverse(0), agent.goal))]);
    for _ in 0..MOST_EXPANSIONS {
        let Reverse((_, Reverse(cost), cell)) = open.pop()?;
        if cell == agent.at {
            return Some(best[&cell]);
        }
        if best[&cell].cost < cost {
            continue;
        }
        for (neighbour, step) in grid.neighbours(cell) {
            let cost = cost + step;
            if best.get(&neighbour).is_none_or(|known| cost < known.cost) {
                best.insert(neighbour, Route { cost, next: cell });
                let estimate = cost + grid.least_cost(neighbour, agent.at);
                open.push(Reverse((estimate, Reverse(cost), neighbour)));
            }
        }
    }
    None
}
