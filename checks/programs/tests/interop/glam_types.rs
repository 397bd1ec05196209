//! glam's types need no wrapper, and its aligned ones stay aligned.

use glam::{Mat4, Vec3, Vec3A, Vec4};
use piecework::gather::Sum;
use piecework::prelude::*;
use piecework::sort::radix_sort_by_key;

#[job]
fn transform(#[each] point: &mut Vec3A, matrix: Mat4) {
    *point = matrix.transform_point3a(*point);
}

#[job]
fn add_up(#[each] point: &Vec3A, #[gather] total: &mut Sum<Vec3A>) {
    total.0 += *point;
}

#[test]
fn vectors_are_transformed_summed_and_sorted() {
    // Small whole numbers, so that the sum is exact in any grouping.
    let points: Vec<_> = (0..5000).map(|i| Vec3A::new((i * 7 % 100) as f32, 1.0, -2.0)).collect();
    let matrix = Mat4::from_translation(Vec3::X) * Mat4::from_scale(Vec3::splat(2.0));
    let mut expected: Vec<_> = points.iter().map(|&p| matrix.transform_point3a(p)).collect();
    expected.sort_by(|a, b| a.x.total_cmp(&b.x));

    let mut points = Tracked::new(points);
    let mut total = Tracked::new(Sum(Vec3A::ZERO));
    transform(&mut points, matrix).schedule();
    add_up(&points, &mut total).schedule();
    radix_sort_by_key(&mut points, |point| point.x).schedule();

    assert_eq!(total.get().0, expected.iter().sum());
    assert_eq!(*points.get(), expected);
}

#[test]
fn temp_memory_aligns_them() {
    Temp::with(|temp| {
        temp.alloc(1_u8);
        assert!(temp.alloc_slice_fill(3, Vec4::ONE).as_ptr().is_aligned());
    });
}
