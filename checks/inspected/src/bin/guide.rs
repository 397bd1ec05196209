//! The examples of docs/vectorizing.md. Those marked `expect_vectorized` must be, and the rest not.

include!(concat!(env!("OUT_DIR"), "/guide.rs"));
