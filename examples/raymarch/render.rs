//! What is done for each pixel.

use glam::{UVec2, Vec2, Vec3};
use piecework::prelude::*;

use crate::scene::{self, EYE, SKY, SUN};

const FAR: f32 = 40.0;

/// Declares the job as it is written, the same without `lanes`, and the same as a plain function.
macro_rules! three_ways {
    (#[job(lanes)] fn $name:ident($($(#[$mark:ident])? $parameter:ident: $ty:ty),*) $body:block) => {
        #[job(lanes)]
        pub fn $name($($(#[$mark])? $parameter: $ty),*) $body

        #[job]
        pub fn without_lanes($($(#[$mark])? $parameter: $ty),*) $body

        pub fn plain($($parameter: $ty),*) $body
    };
}

three_ways! {
    #[job(lanes)]
    fn render(#[each] i: usize, #[each] pixel: &mut [u8; 4], size: UVec2) {
        let at = Vec2::new((i as u32 % size.x) as f32, (i as u32 / size.x) as f32);
        let screen = (at - size.as_vec2() * 0.5) / size.y as f32;
        let ray = Vec3::new(screen.x, -screen.y - 0.2, 1.1).normalize();

        let mut depth = 0.0;
        for _ in 0..200 {
            let gap = scene::distance(EYE + ray * depth);
            if gap < 0.001 || depth > FAR {
                break;
            }
            depth += gap;
        }

        let mut colour = SKY;
        if depth < FAR {
            let point = EYE + ray * depth;
            // The more narrowly a ray to the sun passes a surface, the deeper the shadow.
            let (mut light, mut along) = (1.0_f32, 0.05);
            while along < 8.0 && light > 0.01 {
                let gap = scene::distance(point + SUN * along);
                light = light.min(8.0 * gap / along);
                along += gap.clamp(0.02, 0.4);
            }
            let sunlight = scene::normal(point).dot(SUN).max(0.0) * light.max(0.0);
            let haze = depth / FAR;
            colour = (scene::paint(point) * (sunlight + SKY * 0.2)).lerp(SKY, haze * haze);
        }
        let bright = Vec3::new(colour.x.sqrt(), colour.y.sqrt(), colour.z.sqrt()) * 255.0;
        *pixel = [bright.x as u8, bright.y as u8, bright.z as u8, 255];
    }
}
