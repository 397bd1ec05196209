//! Crates that use rayon give what their sequential forms do.

use image::{Rgb, RgbImage};
use ndarray::parallel::prelude::*;
use ndarray::{Array2, Axis, Zip};

use crate::in_every_global_pool;

#[test]
fn ndarray_agrees_with_itself() {
    in_every_global_pool(|| {
        let heights = Array2::from_shape_fn((300, 500), |(y, x)| ((x * y) as f64).sin());
        let mut raised = heights.clone();
        raised.par_mapv_inplace(f64::exp);
        assert_eq!(raised, heights.mapv(f64::exp));

        let blur = || Zip::from(heights.windows((3, 3)));
        assert_eq!(
            blur().par_map_collect(|cells| cells.sum()),
            blur().map_collect(|cells| cells.sum())
        );

        let sums: Vec<f64> = heights.axis_iter(Axis(1)).into_par_iter().map(|c| c.sum()).collect();
        assert_eq!(sums, Vec::from_iter(heights.axis_iter(Axis(1)).map(|column| column.sum())));
    });
}

#[test]
fn image_agrees_with_itself() {
    in_every_global_pool(|| {
        let shade = |x: u32, y: u32| Rgb([(x ^ y) as u8, (x * y) as u8, (x + 3 * y) as u8]);
        let mut parallel = RgbImage::from_par_fn(640, 480, shade);
        let mut plain = RgbImage::from_fn(640, 480, shade);
        assert!(parallel == plain);

        let tint =
            |(x, y, pixel): (u32, u32, &mut Rgb<u8>)| pixel.0.rotate_left((x + y) as usize % 3);
        parallel.par_enumerate_pixels_mut().for_each(tint);
        plain.enumerate_pixels_mut().for_each(tint);
        assert!(parallel == plain);
        let red = |pixel: &Rgb<u8>| u64::from(pixel[0]);
        assert_eq!(parallel.par_pixels().map(red).sum::<u64>(), plain.pixels().map(red).sum());
    });
}
