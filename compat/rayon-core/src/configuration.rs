//! The builder's earlier name, which the interface still has.
#![allow(deprecated)]

use std::any::Any;
use std::error::Error;

use crate::{ThreadPool, ThreadPoolBuilder};

/// The settings of a pool.
#[deprecated(note = "use `ThreadPoolBuilder`")]
#[derive(Debug, Default)]
pub struct Configuration(ThreadPoolBuilder);

/// Starts the global pool.
#[deprecated(note = "use `ThreadPoolBuilder::build_global`")]
pub fn initialize(config: Configuration) -> Result<(), Box<dyn Error>> {
    Ok(config.0.build_global()?)
}

macro_rules! forward {
    ($($method:ident$(<$generic:ident: [$($bounds:tt)*]>)?($($argument:ident: $type:ty)?);)*) => {$(
        #[doc = concat!("See [`ThreadPoolBuilder::", stringify!($method), "`].")]
        pub fn $method$(<$generic: $($bounds)*>)?(self, $($argument: $type)?) -> Self {
            Self(self.0.$method($($argument)?))
        }
    )*};
}

impl Configuration {
    /// Starts describing a pool.
    pub fn new() -> Self {
        Self::default()
    }

    /// See [`ThreadPoolBuilder::build`].
    pub fn build(self) -> Result<ThreadPool, Box<dyn Error + 'static>> {
        Ok(self.0.build()?)
    }

    forward! {
        thread_name<F: [FnMut(usize) -> String + 'static]>(closure: F);
        num_threads(num_threads: usize);
        panic_handler<H: [Fn(Box<dyn Any + Send>) + Send + Sync + 'static]>(panic_handler: H);
        stack_size(stack_size: usize);
        breadth_first();
        start_handler<H: [Fn(usize) + Send + Sync + 'static]>(start_handler: H);
        exit_handler<H: [Fn(usize) + Send + Sync + 'static]>(exit_handler: H);
    }
}
