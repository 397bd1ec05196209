//! The kernels, as a game's programmer would write them. `kernels.ispc` has the same in ISPC.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use piecework::{job, math};

/// Declares each job twice, in a module of its name: as `laned`, and as `plain`.
macro_rules! twins {
    ($(fn $name:ident $parameters:tt $body:tt)*) => {$(
        pub mod $name {
            use super::*;

            #[job(lanes)]
            pub fn laned $parameters $body

            #[job]
            pub fn plain $parameters $body
        }
    )*};
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    pub normal: Vec3,
    pub offset: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Star {
    pub position: Vec3,
    pub mass: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Key {
    pub time: f32,
    pub value: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Quote {
    pub spot: f32,
    pub strike: f32,
    pub years: f32,
    pub price: f32,
}

#[inline(always)]
fn scene(p: Vec3) -> f32 {
    let ball = (p - Vec3::new(0.0, 0.0, 4.0)).length() - 1.0;
    let q = p - Vec3::new(1.5, -0.5, 3.5);
    let ring = Vec2::new(Vec2::new(q.x, q.z).length() - 0.8, q.y).length() - 0.2;
    ball.min(ring).min(p.y + 1.0)
}

#[inline(always)]
fn hash(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// From -1 to 1.
#[inline(always)]
fn signed_unit(bits: u32) -> f32 {
    bits as i32 as f32 * (1.0 / 2_147_483_648.0)
}

#[inline(always)]
fn lattice(x: i32, y: i32) -> f32 {
    signed_unit(hash(x.wrapping_add(y.wrapping_mul(7919)) as u32))
}

#[inline(always)]
fn lerp(a: f32, b: f32, t: f32) -> f32 {
    a + (b - a) * t
}

#[inline(always)]
fn normal_density(x: f32) -> f32 {
    0.398_942_3 * math::exp(-0.5 * x * x)
}

#[inline(always)]
fn normal_distribution(x: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.33267 * x.abs());
    let tail = normal_density(x) * k * (0.436_183_6 + k * (-0.120_167_6 + k * 0.937_298));
    if x > 0.0 { 1.0 - tail } else { tail }
}

twins! {
    fn mandelbrot(#[each] c: &Vec2, #[each] out: &mut u32, limit: u32) {
        let mut z = *c;
        let mut turns = 0;
        while turns < limit && z.length_squared() <= 4.0 {
            z = Vec2::new(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + *c;
            turns += 1;
        }
        *out = turns;
    }

    fn ray_march(#[each] ray: &Vec3, #[each] depth: &mut f32, steps: u32) {
        let mut t = 0.0;
        for _ in 0..steps {
            let gap = scene(*ray * t);
            if gap < 0.001 || t > 20.0 {
                break;
            }
            t += gap;
        }
        *depth = t;
    }

    fn nearest_hit(#[each] ray: &Vec3, #[each] depth: &mut f32, spheres: &[Sphere]) {
        let mut nearest = 1000.0;
        for sphere in spheres {
            let along = sphere.centre.dot(*ray);
            let inside = along * along - sphere.centre.length_squared() + sphere.radius * sphere.radius;
            if inside < 0.0 {
                continue;
            }
            let t = along - inside.sqrt();
            if t > 0.0 && t < nearest {
                nearest = t;
            }
        }
        *depth = nearest;
    }

    fn occlusion(
        #[each] i: usize,
        #[each] point: &Vec3,
        #[each] light: &mut f32,
        spheres: &[Sphere],
        samples: u32,
    ) {
        let mut open = 0.0;
        'samples: for sample in 0..samples {
            let x = hash(i as u32 * samples + sample);
            let (y, z) = (hash(x), hash(!x));
            let direction = Vec3::new(signed_unit(x), signed_unit(y).abs(), signed_unit(z)).normalize();
            for sphere in spheres {
                let to = sphere.centre - *point;
                let along = to.dot(direction);
                if along > 0.0 && to.length_squared() - along * along < sphere.radius * sphere.radius {
                    continue 'samples;
                }
            }
            open += direction.y;
        }
        *light = open / samples as f32;
    }

    fn implied_volatility(#[each] quote: &Quote, #[each] out: &mut f32, steps: u32) {
        let (moneyness, root) = (math::ln(quote.spot / quote.strike), quote.years.sqrt());
        let mut volatility = 0.5;
        for _ in 0..steps {
            let spread = volatility * root;
            let d = moneyness / spread + 0.5 * spread;
            let price = quote.spot * normal_distribution(d) - quote.strike * normal_distribution(d - spread);
            let error = price - quote.price;
            if error.abs() < 0.001 {
                break;
            }
            volatility -= error / (quote.spot * normal_density(d) * root);
        }
        *out = volatility;
    }

    fn gravity(#[each] position: &Vec3, #[each] pull: &mut Vec3, stars: &[Star]) {
        let mut sum = Vec3::ZERO;
        for star in stars {
            let to = star.position - *position;
            let squared = to.length_squared() + 0.01;
            sum += to * (star.mass / (squared * squared.sqrt()));
        }
        *pull = sum;
    }

    fn octaves(#[each] at: &Vec2, #[each] height: &mut f32, count: u32) {
        let (mut p, mut amplitude, mut sum) = (*at, 1.0, 0.0);
        for _ in 0..count {
            let cell = p.floor();
            let (x, y, f) = (cell.x as i32, cell.y as i32, p - cell);
            let t = f * f * (3.0 - 2.0 * f);
            let below = lerp(lattice(x, y), lattice(x + 1, y), t.x);
            let above = lerp(lattice(x, y + 1), lattice(x + 1, y + 1), t.x);
            sum += amplitude * lerp(below, above, t.y);
            p *= 2.0;
            amplitude *= 0.5;
        }
        *height = sum;
    }

    fn key_frames(#[each] time: &f32, #[each] value: &mut f32, keys: &[Key]) {
        let (mut low, mut high) = (0, keys.len() as u32 - 1);
        while high - low > 1 {
            let middle = (low + high) / 2;
            if keys[middle as usize].time <= *time { low = middle } else { high = middle }
        }
        let (a, b) = (keys[low as usize], keys[high as usize]);
        *value = lerp(a.value, b.value, (*time - a.time) / (b.time - a.time));
    }

    fn cull(#[each] i: usize, #[each] bounds: &Sphere, planes: &[Plane], #[gather] visible: &mut Vec<u32>) {
        for plane in planes {
            if plane.normal.dot(bounds.centre) + plane.offset < -bounds.radius {
                return;
            }
        }
        visible.push(i as u32);
    }

    fn verlet(#[each] position: &mut Vec3, #[each] previous: &mut Vec3, step: Vec3) {
        let mut next = *position + (*position - *previous) * 0.99 + step;
        if next.y < 0.0 {
            next.y = 0.0;
        }
        *previous = *position;
        *position = next;
    }

    fn common_divisor(#[each] pair: &[u32; 2], #[each] out: &mut u32) {
        let [mut a, mut b] = *pair;
        while b != 0 {
            (a, b) = (b, a % b);
        }
        *out = a;
    }

    fn trajectory(#[each] launch: &Vec3, #[each] landing: &mut Vec3) {
        let (mut position, mut velocity) = (Vec3::ZERO, *launch);
        *landing = loop {
            velocity += (Vec3::new(0.0, -9.8, 0.0) - velocity * (0.02 * velocity.length())) * 0.02;
            position += velocity * 0.02;
            if position.y < 0.0 {
                break position;
            }
        };
    }
}
