use piecework::prelude::*;

struct World;

impl World {
    #[job]
    fn step(&self, #[each] _i: usize) {}
}

fn main() {
    let world = World;
    world.step(0..4).schedule();
}
