use piecework::prelude::*;

struct Particle(f32);

impl Particle {
    #[job]
    fn fall(#[each] particle: &mut Self) {
        particle.0 -= 1.0;
    }
}

fn main() {
    Particle::fall(&mut [Particle(0.0)]).run();
}
