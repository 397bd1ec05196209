//! [`Mesh`].

use super::{Gather, merge};
use crate::gathering::{Footprint, Slot};
use crate::{Job, Temp, for_each};

/// Indexed geometry, filled in parallel through `#[gather]`.
///
/// A body cannot know where its vertices will end up, since it sees only its own batch's part. So
/// it numbers them from 0, and the mesh moves the indices along with them.
///
/// ```
/// use piecework::gather::Mesh;
/// use piecework::prelude::*;
///
/// #[job]
/// fn spikes(#[each] x: &f32, #[gather] mesh: &mut Mesh<[f32; 2]>) {
///     mesh.add([[x - 1.0, 0.0], [x + 1.0, 0.0], [*x, 2.0]], [0, 1, 2]);
/// }
///
/// let mut mesh = Mesh::default();
/// spikes(&[0.0, 5.0], &mut mesh).run();
/// assert_eq!(mesh.indices(), [0, 1, 2, 3, 4, 5]);
/// assert_eq!(mesh.vertices()[5], [5.0, 2.0]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mesh<V> {
    vertices: Vec<V>,
    indices: Vec<u32>,
}

impl<V> Mesh<V> {
    /// Adds vertices, and indices that count from the first of those vertices.
    ///
    /// # Panics
    ///
    /// If an index is not that of one of `vertices`, or if the mesh would have more than
    /// `u32::MAX` vertices.
    #[inline]
    #[track_caller]
    pub fn add(
        &mut self,
        vertices: impl IntoIterator<Item = V>,
        indices: impl IntoIterator<Item = u32>,
    ) {
        let (base, first_index) = (self.vertices.len() as u32, self.indices.len());
        self.vertices.extend(vertices);
        let added = vertex_count(self.vertices.len()) - base;
        let mut greatest = 0;
        self.indices.extend(indices.into_iter().map(|index| {
            greatest = index.max(greatest);
            index.wrapping_add(base)
        }));
        if greatest >= added && self.indices.len() > first_index {
            self.indices.truncate(first_index);
            no_such_vertex(greatest, added);
        }
    }

    /// The vertices, in the order that a plain loop would have added them.
    #[must_use]
    pub fn vertices(&self) -> &[V] {
        &self.vertices
    }

    /// The indices, which count from the first of all the [`vertices`](Self::vertices).
    #[must_use]
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }
}

#[inline]
#[track_caller]
fn vertex_count(len: usize) -> u32 {
    u32::try_from(len).expect("a Mesh cannot index more than u32::MAX vertices: split it")
}

#[cold]
#[track_caller]
fn no_such_vertex(index: u32, added: u32) -> ! {
    panic!(
        "a Mesh was given the index {index} with {added} vertices: count indices from the first \
         vertex of the same call to `add`"
    )
}

impl<V> Default for Mesh<V> {
    fn default() -> Self {
        Self { vertices: Vec::new(), indices: Vec::new() }
    }
}

impl<V: Send> Gather for Mesh<V> {
    fn empty(&self) -> Self {
        Self::default()
    }

    fn merge(&mut self, later: &mut Self) {
        let base = self.vertices.len() as u32;
        vertex_count(self.vertices.len() + later.vertices.len());
        self.vertices.append(&mut later.vertices);
        self.indices.extend(later.indices.drain(..).map(|index| base + index));
    }

    fn reset(&mut self) {
        self.vertices.clear();
        self.indices.clear();
    }

    list_hooks!();

    fn __footprint(&self) -> Footprint {
        self.vertices.__footprint() + self.indices.__footprint()
    }

    fn __merge_all(&mut self, parts: &mut [Slot<Self>]) {
        Temp::with(|temp| {
            let (mut vertices, mut indices, mut bases) = (temp.vec(), temp.vec(), temp.vec());
            let mut len = vertex_count(self.vertices.len());
            for part in parts.iter_mut().map(|part| &mut **part) {
                bases.push(len);
                len = vertex_count(len as usize + part.vertices.len());
                vertices.push(&mut part.vertices);
                indices.push(&mut part.indices);
            }
            for_each((&mut indices[..], &bases[..]), |(indices, &base)| {
                indices.iter_mut().for_each(|index| *index += base);
            })
            .named("gather: merge")
            .run();
            merge::concatenate(&mut self.vertices, &mut vertices);
            merge::concatenate(&mut self.indices, &mut indices);
        });
    }
}
