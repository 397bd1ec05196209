//! A frame as jobs. Their order follows from their arguments.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use glam::Vec3;
use piecework::prelude::*;
use piecework::{Disjoint, Local, Recycler, pick};

use crate::sheet::{self, Link, SUBSTEPS, Sheet, Vertex};

#[job]
fn find_contacts(
    #[each] i: usize,
    #[each] position: &Vec3,
    #[each] previous: &Vec3,
    #[gather] near: &mut Vec<[u32; 1]>,
) {
    if sheet::may_touch(*position, *previous) {
        near.push([i as u32]);
    }
}

#[job]
fn check_contacts(near: &[[u32; 1]]) -> Disjoint<1> {
    Disjoint::new(near.to_vec()).expect("a particle is found once")
}

#[job]
fn fall(#[each] position: &mut Vec3, #[each] previous: &mut Vec3) {
    sheet::fall(position, previous);
}

#[job]
fn relax(#[each] ends: [&mut Vec3; 2], #[each] link: &Link) {
    sheet::relax(ends, link);
}

#[job]
fn collide(#[each] [position]: [&mut Vec3; 1], #[each] [previous]: [&mut Vec3; 1]) {
    sheet::collide(position, previous);
}

#[job]
fn shade(#[each] y: usize, #[each] row: &mut [Vertex], positions: &[Vec3]) {
    sheet::shade_row(y, row, positions);
}

pub struct Simulation {
    side: usize,
    positions: Tracked<Vec<Vec3>>,
    previous: Tracked<Vec<Vec3>>,
    colours: Vec<(Disjoint<2>, Tracked<Vec<Link>>)>,
    contact_lists: Recycler<[u32; 1]>,
    vertices: Tracked<Vec<Vertex>>,
    main_thread: Local,
    /// Stands for a buffer on the GPU, which only the main thread may touch.
    uploaded: Rc<RefCell<Vec<Vertex>>>,
}

impl Simulation {
    pub fn new(Sheet { side, positions, previous, colours }: Sheet) -> Self {
        Self {
            side,
            vertices: Tracked::new(vec![Vertex::default(); positions.len()]),
            positions: Tracked::new(positions),
            previous: Tracked::new(previous),
            colours: colours.into_iter().map(|colour| (colour.ends, colour.links.into())).collect(),
            contact_lists: Recycler::new(),
            main_thread: Local::new(),
            uploaded: Rc::default(),
        }
    }

    /// Returns at once, with the upload. This thread does that when it waits for it.
    pub fn schedule_frame(&mut self) -> JobHandle {
        let Self { positions, previous, .. } = self;
        let mut near = self.contact_lists.take();
        find_contacts(.., &*positions, &*previous, &mut near).schedule();
        let contacts = check_contacts(&near).schedule_value();

        for _ in 0..SUBSTEPS {
            fall(positions, previous).schedule();
            for (ends, links) in &self.colours {
                relax(pick(positions, ends), links).schedule();
            }
            collide(pick(positions, &contacts), pick(previous, &contacts)).schedule();
        }

        shade(.., self.vertices.chunks_mut(self.side), &*positions).schedule();
        let buffer = Rc::clone(&self.uploaded);
        let upload = move |vertices: &Vec<Vertex>| buffer.borrow_mut().clone_from(vertices);
        self.main_thread.job_with(&self.vertices, upload).named("upload").schedule()
    }

    pub fn uploaded(&self) -> Ref<'_, Vec<Vertex>> {
        self.uploaded.borrow()
    }
}
