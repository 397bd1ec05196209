//! Audio, images and grids.

use fastrand::Rng;

use super::{byte, signed, zero};
use crate::score::Score;
use crate::shapes::{elements, random, rows};

/// The rows above and below row `y`, and that row between them. The edges repeat.
#[inline]
fn neighbours<T>(grid: &[T], width: usize, y: usize) -> [&[T]; 3] {
    let last = grid.len() / width - 1;
    [y.saturating_sub(1), y, last.min(y + 1)].map(|y| &grid[y * width..][..width])
}

pub fn audio(score: &Score<'_>) {
    elements(score, "mix a voice", (signed, signed, 0.7), |bus, sample, gain| {
        *bus = *bus * 0.5 + sample * gain;
    });
    elements(score, "clip softly", (zero, signed, 3.0), |out: &mut f32, sample, drive| {
        let driven = sample * drive;
        *out = driven / (1.0 + driven.abs());
    });
    elements(score, "convert to 16 bits", (zero, signed, ()), |out: &mut i16, sample, ()| {
        *out = (sample * 32767.0) as i16;
    });
    rows(score, "pan to stereo", (|_| 2, signed), |k, frame: &mut [f32], mono| {
        (frame[0], frame[1]) = (mono[k] * 0.8, mono[k] * 0.6);
    });
    rows(score, "low-pass each voice", (usize::isqrt, signed), |k, voice: &mut [f32], all| {
        let (samples, mut level) = (&all[k * voice.len()..], 0.0);
        for (out, sample) in voice.iter_mut().zip(samples) {
            level += 0.1 * (sample - level);
            *out = level;
        }
    });
}

pub fn images(score: &Score<'_>) {
    let pixel = |rng: &mut Rng| rng.u32(..).to_le_bytes();
    elements(score, "blend pixels", (pixel, pixel, ()), |below, above, ()| {
        let alpha = u32::from(above[3]);
        for (below, &above) in below.iter_mut().zip(above).take(3) {
            *below = ((u32::from(above) * alpha + u32::from(*below) * (255 - alpha)) / 255) as u8;
        }
    });
    elements(score, "apply a curve", (zero, byte, random(256, byte)), |out, level, curve| {
        *out = curve[usize::from(*level)];
    });
    let radiance = |rng: &mut Rng| [(); 3].map(|()| rng.f32() * 8.0);
    elements(score, "map tones", (zero, radiance, 1.5), |out: &mut [u8; 3], light, exposure| {
        *out = light.map(|x| ((x * exposure / (1.0 + x * exposure)).sqrt() * 255.0) as u8);
    });
    rows(score, "grey from RGB", (|_| 3, byte), |k, pixel: &mut [u8], image| {
        let [r, g, b] = [0, 1, 2].map(|channel| u32::from(image[3 * k + channel]));
        let grey = ((77 * r + 150 * g + 29 * b) >> 8) as u8;
        (pixel[0], pixel[1], pixel[2]) = (grey, grey, grey);
    });
    rows(score, "invert RGBA in place", (|_| 4, byte), |_, pixel: &mut [u8], _| {
        pixel[..3].iter_mut().for_each(|channel| *channel = 255 - *channel);
    });
    rows(score, "blur rows", (usize::isqrt, byte), |y, row: &mut [u8], image| {
        let source = &image[y * row.len()..][..row.len()];
        for (out, near) in row[1..].iter_mut().zip(source.windows(3)) {
            *out = (near.iter().map(|&level| u16::from(level)).sum::<u16>() / 3) as u8;
        }
    });
}

pub fn grids(score: &Score<'_>) {
    rows(score, "diffuse heat", (usize::isqrt, signed), |y, row: &mut [f32], heat| {
        let [above, here, below] = neighbours(heat, row.len(), y);
        for x in 1..row.len() - 1 {
            row[x] =
                here[x] + 0.2 * (above[x] + below[x] + here[x - 1] + here[x + 1] - 4.0 * here[x]);
        }
    });
    rows(score, "game of life", (usize::isqrt, Rng::bool), |y, row: &mut [bool], cells| {
        let around = neighbours(cells, row.len(), y);
        for x in 1..row.len() - 1 {
            let count = |row: &&[bool]| row[x - 1..=x + 1].iter().map(|&c| u8::from(c)).sum::<u8>();
            let alive: u8 = around.iter().map(count).sum();
            row[x] = alive == 3 || (alive == 4 && around[1][x]);
        }
    });
    rows(score, "terrain slopes", (usize::isqrt, signed), |y, row: &mut [f32], height| {
        let [above, here, below] = neighbours(height, row.len(), y);
        for x in 1..row.len() - 1 {
            let (dx, dy) = (here[x + 1] - here[x - 1], below[x] - above[x]);
            row[x] = (dx * dx + dy * dy).sqrt();
        }
    });
    rows(score, "transpose", (usize::isqrt, signed), |y, row: &mut [f32], grid| {
        let width = row.len();
        row.iter_mut().enumerate().for_each(|(x, cell)| *cell = grid[x * width + y]);
    });
}
