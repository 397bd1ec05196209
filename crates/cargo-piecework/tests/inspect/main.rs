//! The inspector, used as its users use it. `scripts/verify inspector` runs the ignored tests too.

mod bad_input;
mod building;
mod choosing;
mod comparing;
mod corpus;
mod decoding;
mod finding;
mod formats;
mod gate;
mod jobs;
mod shipping;
mod support;
mod terminal;
mod viewer;
