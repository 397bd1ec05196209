//! The chunks near the camera. Nothing here waits for a job.

use std::collections::HashMap;

use glam::IVec2;
use piecework::prelude::*;

use crate::jobs::{generate, mesh, survey};
use crate::terrain::{Block, Face, HEIGHT, SIDE};

const COLUMNS: usize = (SIDE * SIDE) as usize;

type Chunks<T> = HashMap<IVec2, Tracked<Vec<T>>>;

pub struct World {
    /// How many chunks the camera sees in each direction.
    reach: i32,
    /// One ring more than is seen, because a mesh reads its neighbours.
    blocks: Chunks<Block>,
    meshes: Chunks<Face>,
    /// The jobs that had not finished when the camera left their chunk behind.
    pub cancelled: usize,
}

impl World {
    pub fn new(reach: i32) -> Self {
        Self { reach, blocks: Chunks::new(), meshes: Chunks::new(), cancelled: 0 }
    }

    /// Gives up the chunks that are out of reach of `camera`, and starts on those that are new.
    pub fn follow(&mut self, camera: IVec2) {
        // No mesh that stays reads blocks that go, so no cancellation spreads to one.
        let left_behind: Vec<_> = forget_beyond(&mut self.meshes, camera, self.reach)
            .chain(forget_beyond(&mut self.blocks, camera, self.reach + 1))
            .collect();
        left_behind.iter().for_each(JobHandle::cancel);
        let had_finished = |job: &JobHandle| job.is_completed() && job.join().is_ok();
        self.cancelled += left_behind.iter().filter(|job| !had_finished(job)).count();

        for chunk in square(camera, self.reach + 1) {
            self.blocks.entry(chunk).or_insert_with(|| {
                // `grounds` lives on until both jobs are done with it.
                let mut grounds = Tracked::new([0; COLUMNS]);
                survey(.., &mut grounds, chunk).priority(Priority::Background).schedule();
                let mut blocks = Tracked::new(vec![Block::Air; COLUMNS * HEIGHT]);
                generate(&grounds, blocks.chunks_mut(HEIGHT))
                    .priority(Priority::Background)
                    .schedule();
                blocks
            });
        }
        for chunk in square(camera, self.reach) {
            self.meshes.entry(chunk).or_insert_with(|| {
                // It starts when all nine chunks have been generated, however many frames that is.
                let around = piecework::all(square(chunk, 1).map(|near| &self.blocks[&near]));
                let mut faces = Tracked::default();
                mesh(.., self.blocks[&chunk].chunks(HEIGHT), around, chunk, &mut faces)
                    .priority(Priority::Background)
                    .schedule();
                faces
            });
        }
    }

    /// The meshes that can be drawn now.
    pub fn ready(&self) -> impl Iterator<Item = (IVec2, &[Face])> {
        self.meshes.iter().filter_map(|(&chunk, faces)| match faces.try_get() {
            Ok(faces) => Some((chunk, faces.as_slice())),
            Err(error) if error.failure().is_some() => panic!("{error}"),
            Err(_) => None,
        })
    }

    pub fn is_loaded(&self) -> bool {
        self.ready().count() == self.meshes.len()
    }
}

/// Drops the distant chunks, which is safe while jobs still use them, and yields their writers.
fn forget_beyond<T>(
    chunks: &mut Chunks<T>,
    camera: IVec2,
    reach: i32,
) -> impl Iterator<Item = JobHandle> {
    let distant = chunks.extract_if(move |chunk, _| (chunk - camera).abs().max_element() > reach);
    distant.map(|(_, chunk)| chunk.handle())
}

/// The chunks up to `reach` from `centre`, row by row.
fn square(centre: IVec2, reach: i32) -> impl Iterator<Item = IVec2> {
    (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| centre + IVec2::new(x, y)))
}
