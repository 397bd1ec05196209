//! Piecework beside the crates that its users already have. Each test is also a recipe.

mod beside_rayon;
mod glam_types;
mod hecs_world;
#[path = "../../../../crates/piecework/tests/support/mod.rs"]
mod support;
mod tokio_service;
mod tokio_tasks;
