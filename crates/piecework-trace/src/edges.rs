//! Works out which jobs follow which, from the containers that they read and write.
//!
//! The scheduler's own edges would not do. It keeps only those that a job may have to wait for, and
//! so has none from a job that was finished with `run`, from a reader that it has let go, or from a
//! writer before `get_mut`.

use crate::event::{Event, Kind};
use crate::index::Index;
use crate::site::SiteId;

/// Why one job follows another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Why {
    After,
    ReadAfterWrite,
    WriteAfterWrite,
    WriteAfterRead,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) job: usize,
    pub(crate) prerequisite: usize,
    pub(crate) why: Why,
    pub(crate) container: SiteId,
}

#[derive(Default)]
struct Users {
    writer: Option<usize>,
    readers_since: Vec<usize>,
}

/// `events` are those about order, each with its job, in the order in which the jobs were scheduled.
/// `job_with_id` knows the jobs of the capture.
pub(crate) fn infer(
    events: impl IntoIterator<Item = (usize, Event)>,
    job_with_id: impl Fn(u64) -> Option<usize>,
) -> Vec<Edge> {
    let (mut containers, mut users) = (Index::default(), Vec::new());
    let mut edges = Vec::new();
    for (job, Event { kind, site, start: subject, .. }) in events {
        let edge = |why| move |prerequisite| Edge { job, prerequisite, why, container: site };
        if kind == Kind::After {
            edges.extend(job_with_id(subject).map(edge(Why::After)));
            continue;
        }
        let container = containers.get_or_add(subject);
        users.resize_with(containers.len(), Users::default);
        let Users { writer, readers_since } = &mut users[container];
        if kind == Kind::Reads {
            edges.extend(writer.map(edge(Why::ReadAfterWrite)));
            readers_since.push(job);
        } else {
            edges.extend(writer.replace(job).map(edge(Why::WriteAfterWrite)));
            edges.extend(readers_since.drain(..).map(edge(Why::WriteAfterRead)));
        }
    }
    edges
}
