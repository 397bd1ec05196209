//! What a caller may pass for each kind of parameter.
//!
//! These traits appear in the signatures that [`#[job]`](macro@crate::job) writes. They are sealed,
//! and need naming only in a function that passes its own arguments on to a job.
//!
//! `'env` is how long an argument's plain borrows last. Tracked values, `Arc`s and values that are
//! moved in have none, so they allow `'static`, which [`schedule`](crate::Job::schedule) needs.

// An argument goes through three forms:
// - As passed, it borrows its container. `input` splits it into that borrow, which lasts until the
//   job is scheduled, and a *source*, which the job keeps.
// - A *parameter* wraps the source with how the body takes it: whole, by element, by row.
// - When the job starts, the parameter is opened into a *view*, which lends the body its references.
//
// Each kind of parameter has one file, with all that it needs: the trait that names its arguments,
// the binder that generated code calls, the parameter, and the arguments of closures that get it.

// What the kinds are made of.
mod calls;
mod checks;
mod closure;
mod input;
mod parameter;
mod source;

// The kinds.
mod arrays;
mod elements;
mod gathered;
mod indexes;
mod picked;
mod rows;
mod several;
mod values;
mod whole;

pub use closure::{Arguments, EachArguments};
pub use gathered::Gathers;
pub use indexes::Indexes;
pub use input::{Reads, ReadsSlice, Writes, WritesSlice};
pub use picked::{Pick, PickList, Picks, pick};
pub use rows::{Offset, ReadsRows, Rows, WritesRows, rows};
pub use several::{All, Inputs, all};

pub use crate::tracked::{Arrays, ArraysMut, Chunks, ChunksMut, Slice, SliceMut};

pub(crate) use calls::{Element, Iterated};
pub(crate) use parameter::{
    Batch, Bound, Concurrent, Item, Lengths, Parameter, PartCosts, Segmentation,
};

/// The binders of parameters, and what they lend, for generated code.
pub(crate) mod bind {
    pub use super::checks::{Behind, Borrows, Checked, Verdict};
    pub use super::checks::{
        IsCopy, IsGather, IsSend, IsSync, if_copy, if_gather, if_send, if_sync,
    };
    pub use super::elements::{elements, elements_mut};
    pub use super::gathered::gather;
    pub use super::indexes::indexes;
    pub use super::parameter::{none, optional, pair};
    pub use super::picked::{Picked, picked};
    pub use super::rows::{RowBatch, RowBounds, read_rows, write_rows};
    pub use super::several::{all_slices, all_values};
    pub use super::values::{copied, moved};
    pub use super::whole::{read, read_slice, write, write_slice};
}
