//! Indexed geometry.

use piecework::Gather;
use piecework::gather::Mesh;
use piecework::prelude::*;

use crate::gathered;
use crate::support::in_every_pool;

/// Adds a fan of up to three triangles around vertex `(i, 0)`.
fn add_fan(mesh: &mut Mesh<(usize, u32)>, i: usize) {
    let triangles = i as u32 % 4;
    mesh.add((0..triangles + 2).map(|k| (i, k)), (0..triangles).flat_map(|k| [0, k + 1, k + 2]));
}

#[test]
fn indices_follow_their_vertices() {
    in_every_pool(|| {
        for len in [0, 1, 1000, 40_000] {
            let (mut vertices, mut indices) = (Vec::new(), Vec::new());
            for i in 0..len {
                let (base, triangles) = (vertices.len() as u32, i as u32 % 4);
                vertices.extend((0..triangles + 2).map(|k| (i, k)));
                indices.extend((0..triangles).flat_map(|k| [base, base + k + 1, base + k + 2]));
            }
            let mesh = gathered(len, Mesh::default(), add_fan);
            assert_eq!((mesh.vertices(), mesh.indices()), (&vertices[..], &indices[..]));
        }
    });
}

#[test]
fn appending_and_merging_within_groups_move_indices_too() {
    #[job]
    fn fans(#[each] i: usize, #[gather(append)] mesh: &mut Mesh<(usize, u32)>) {
        add_fan(mesh, i);
    }

    let (mut mesh, mut plain) = (Mesh::default(), Mesh::default());
    fans(0..7, &mut mesh).run();
    fans(7..3000, &mut mesh).batch_size(1).run();
    (0..3000).for_each(|i| add_fan(&mut plain, i));
    assert_eq!(mesh, plain);
    mesh.reset();
    assert_eq!(mesh, Mesh::default());
}

#[test]
#[should_panic = "a Mesh was given the index 3 with 3 vertices"]
fn an_index_past_its_vertices_is_named() {
    let mut mesh = Mesh::default();
    mesh.add(['a'], []);
    mesh.add(['b', 'c', 'd'], [1, 2, 3]);
}
