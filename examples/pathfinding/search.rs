//! A* as a job, with its working set in Temp memory.

use std::cmp::Reverse;

use piecework::prelude::*;
use piecework::temp::map::Entry;

use crate::grid::{Cell, Grid};
use crate::{Agent, MOST_EXPANSIONS, Route};

/// One call per agent. Whatever a search takes from `temp` is released before the next begins.
#[job]
pub fn find_routes(
    #[each] agent: &Agent,
    #[each] route: &mut Option<Route>,
    grid: &Grid,
    #[temp] temp: &Temp,
) {
    *route = search(grid, agent.at, agent.goal, temp);
}

/// Searches from the goal, so that the cell from which the start is reached is the next step.
fn search(grid: &Grid, start: Cell, goal: Cell, temp: &Temp) -> Option<Route> {
    let mut best = temp.map();
    best.reserve(MOST_EXPANSIONS / 2);
    let mut open = temp.heap();
    best.insert(goal, Route { cost: 0, next: goal });
    open.push(Reverse((grid.least_cost(goal, start), Reverse(0), goal)));

    for _ in 0..MOST_EXPANSIONS {
        let Reverse((_, Reverse(cost), cell)) = open.pop()?;
        let route = best[&cell];
        if cell == start {
            return Some(route);
        }
        if route.cost < cost {
            continue;
        }
        for (neighbour, step) in grid.neighbours(cell) {
            let route = Route { cost: cost + step, next: cell };
            match best.entry(neighbour) {
                Entry::Occupied(known) if known.get().cost <= route.cost => continue,
                entry => *entry.or_insert(route) = route,
            }
            let estimate = route.cost + grid.least_cost(neighbour, start);
            open.push(Reverse((estimate, Reverse(route.cost), neighbour)));
        }
    }
    None
}
