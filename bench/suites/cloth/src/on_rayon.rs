//! The cloth's frame on rayon, which needs raw pointers for the scattered writes.
#![allow(unsafe_code)]

use glam::Vec3;
use rayon::prelude::*;

use crate::sheet::{self, SUBSTEPS, Sheet, Vertex};

struct Scattered(*mut Vec3);

// SAFETY: `at` makes its callers keep apart.
unsafe impl Sync for Scattered {}

impl Scattered {
    /// # Safety
    ///
    /// The index is in bounds, and nobody else uses the element.
    #[inline]
    unsafe fn at<'a>(&self, index: u32) -> &'a mut Vec3 {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.0.add(index as usize) }
    }
}

pub struct Simulation {
    sheet: Sheet,
    grain: usize,
    contacts: Vec<u32>,
    vertices: Vec<Vertex>,
    pub uploaded: Vec<Vertex>,
}

impl Simulation {
    pub fn new(sheet: Sheet, grain: usize) -> Self {
        let vertices = vec![Vertex::default(); sheet.positions.len()];
        Self { sheet, grain, contacts: Vec::new(), vertices, uploaded: Vec::new() }
    }

    pub fn frame(&mut self) {
        let (Sheet { side, positions, previous, colours }, grain) = (&mut self.sheet, self.grain);
        let particles = positions.par_iter().zip(&*previous).enumerate().with_min_len(grain);
        let near = particles.filter(|(_, (at, before))| sheet::may_touch(**at, **before));
        self.contacts.clear();
        self.contacts.par_extend(near.map(|(i, _)| i as u32));

        for _ in 0..SUBSTEPS {
            let particles = positions.par_iter_mut().zip(&mut *previous).with_min_len(grain);
            particles.for_each(|(position, previous)| sheet::fall(position, previous));
            let (at, before) =
                (Scattered(positions.as_mut_ptr()), Scattered(previous.as_mut_ptr()));
            for colour in &*colours {
                let links = colour.ends.par_iter().zip(&colour.links).with_min_len(grain);
                links.for_each(|(&[a, b], link)| {
                    // SAFETY: the links are this sheet's, and those of a colour share no particle.
                    sheet::relax(unsafe { [at.at(a), at.at(b)] }, link);
                });
            }
            // SAFETY: each contact is a different particle.
            let collide = |&i: &u32| unsafe { sheet::collide(at.at(i), before.at(i)) };
            self.contacts.par_iter().with_min_len(grain).for_each(collide);
        }

        let rows = self.vertices.par_chunks_mut(*side).enumerate();
        rows.with_min_len(grain.div_ceil(*side))
            .for_each(|(y, row)| sheet::shade_row(y, row, positions));
        self.uploaded.clone_from(&self.vertices);
    }
}
