use piecework::prelude::*;

struct World;

impl World {
    #[job]
    fn step(&mut self, #[each] _i: usize) {}
}

fn main() {
    World.step(0..4).run();
}
