//! What the examples share that is not about Piecework.
