//! The world: a square of cells, each with a cost to enter.

/// A cell's number: `y * side + x`.
pub type Cell = u32;

/// The cost of a cell that cannot be entered.
const WALL: u8 = 0;

/// The cost of open ground, the least there is.
const ROAD: u8 = 1;

pub struct Grid {
    side: u32,
    costs: Vec<u8>,
}

impl Grid {
    /// Scatters straight walls and square swamps over open ground.
    pub fn generate(side: u32, rng: &mut fastrand::Rng) -> Self {
        let mut grid = Self { side, costs: vec![ROAD; (side * side) as usize] };
        for _ in 0..side * side / 80 {
            let (x, y, length) = (rng.u32(..side), rng.u32(..side), rng.u32(3..14));
            match rng.u8(..5) {
                0 | 1 => grid.paint(x, y, length, 1, WALL),
                2 | 3 => grid.paint(x, y, 1, length, WALL),
                _ => grid.paint(x, y, length / 2, length / 2, rng.u8(2..6)),
            }
        }
        grid
    }

    fn paint(&mut self, left: u32, top: u32, width: u32, height: u32, cost: u8) {
        for y in top..(top + height).min(self.side) {
            for x in left..(left + width).min(self.side) {
                self.costs[(y * self.side + x) as usize] = cost;
            }
        }
    }

    pub fn cell_count(&self) -> usize {
        self.costs.len()
    }

    pub fn is_open(&self, cell: Cell) -> bool {
        self.costs[cell as usize] != WALL
    }

    /// The open cells next to `cell`, each with its cost.
    pub fn neighbours(&self, cell: Cell) -> impl Iterator<Item = (Cell, u32)> {
        let (x, y) = (cell % self.side, cell / self.side);
        [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)]
            .into_iter()
            .filter(|&(x, y)| x < self.side && y < self.side)
            .map(|(x, y)| y * self.side + x)
            .filter(|&next| self.is_open(next))
            .map(|next| (next, u32::from(self.costs[next as usize])))
    }

    /// A cost that no route between the two cells can beat.
    pub fn least_cost(&self, from: Cell, to: Cell) -> u32 {
        let across = (from % self.side).abs_diff(to % self.side);
        let down = (from / self.side).abs_diff(to / self.side);
        (across + down) * u32::from(ROAD)
    }

    /// A cell at most `reach` columns and rows from `centre`. It may be a wall.
    pub fn cell_near(&self, centre: Cell, reach: u32, rng: &mut fastrand::Rng) -> Cell {
        let mut near = |at: u32| rng.u32(at.saturating_sub(reach)..(at + reach + 1).min(self.side));
        near(centre / self.side) * self.side + near(centre % self.side)
    }
}
