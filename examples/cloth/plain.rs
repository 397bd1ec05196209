//! The same frame in plain loops, on one thread.

use crate::sheet::{self, SUBSTEPS, Sheet, Vertex};

pub struct Simulation {
    sheet: Sheet,
    contacts: Vec<usize>,
    vertices: Vec<Vertex>,
    /// Stands for a buffer on the GPU.
    uploaded: Vec<Vertex>,
}

impl Simulation {
    pub fn new(sheet: Sheet) -> Self {
        let vertices = vec![Vertex::default(); sheet.positions.len()];
        Self { sheet, contacts: Vec::new(), vertices, uploaded: Vec::new() }
    }

    pub fn frame(&mut self) {
        let Sheet { side, positions, previous, colours } = &mut self.sheet;
        self.contacts.clear();
        let is_near = |&i: &usize| sheet::may_touch(positions[i], previous[i]);
        self.contacts.extend((0..positions.len()).filter(is_near));

        for _ in 0..SUBSTEPS {
            for (position, previous) in positions.iter_mut().zip(&mut *previous) {
                sheet::fall(position, previous);
            }
            for colour in &*colours {
                for (ends, link) in colour.ends.iter().zip(&colour.links) {
                    let ends = positions.get_disjoint_mut(ends.map(|end| end as usize));
                    sheet::relax(ends.expect("a link joins two particles"), link);
                }
            }
            for &i in &self.contacts {
                sheet::collide(&mut positions[i], &mut previous[i]);
            }
        }

        for (y, row) in self.vertices.chunks_mut(*side).enumerate() {
            sheet::shade_row(y, row, positions);
        }
        self.uploaded.clone_from(&self.vertices);
    }

    pub fn uploaded(&self) -> &[Vertex] {
        &self.uploaded
    }
}
