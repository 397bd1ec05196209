//! A job system for frame-paced programs.
