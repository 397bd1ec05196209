//! The full-screen viewer.
//!
//! [`Viewer`] takes events and draws frames, and knows nothing of the terminal. Whatever could take
//! longer than a frame is done in slices between keys, or on another thread.

mod draw;
mod help;
mod input;
mod items;
mod line;
mod loader;
mod pane;
mod state;
mod terminal;

pub use state::{Start, Viewer};
pub use terminal::{Terminal, run};
