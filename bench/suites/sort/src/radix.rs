//! The radix sort, beside voracious_radix_sort, rdst and Highway's vqsort.

use std::cmp::Ordering;
use std::process::Command;
use std::{env, fs};

use harness::{Suite, Target};
use voracious_radix_sort::{RadixSort, Radixable};

use crate::element::{Element, Record};
use crate::input::{Case, Pattern};

pub fn rows<T, K>(suite: &Suite, ours: fn(&mut [T]))
where
    T: Radixable<K, Key = K> + rdst::RadixKey + Element + Bytes,
    K: voracious_radix_sort::RadixKey,
{
    for case in Case::all::<T>(suite) {
        let Some(mut row) = case.row::<T>(suite, "radix sort") else { continue };
        let inputs = case.inputs::<T>();
        let threads = harness::threads();
        let is_bare = size_of::<T>() == size_of::<K>();
        if is_bare && threads > 1 && case.pattern == Pattern::Random && case.len >= 100_000 {
            row = row.target(Target::times(1.5, "vqsort"));
        }
        let row = row
            .target(Target::times_best_peer(1.0))
            .ours(case.side(&inputs, ours))
            .peer("voracious", case.side(&inputs, |data| data.voracious_mt_sort(threads)))
            .peer("rdst", case.side(&inputs, rdst::RadixSort::radix_sort_unstable));

        let program = env::current_exe().expect("it has a path").with_file_name("peer-vqsort");
        if !program.exists() {
            row.missing("vqsort", "Highway was not found").run();
            continue;
        }
        let file = program.with_extension("input");
        let bytes: Vec<u8> = inputs.iter().flat_map(|element| element.bytes()).collect();
        fs::write(&file, bytes).expect("the build directory is writable");
        let mut vqsort = Command::new(program);
        vqsort.arg(T::NAME).arg(&file).args([case.len, case.slices()].map(|n| n.to_string()));
        row.peer_process("vqsort", &[], &mut vqsort).run();
        fs::remove_file(file).expect("the build directory is writable");
    }
}

/// An element as vqsort's program reads it.
pub trait Bytes {
    fn bytes(self) -> impl IntoIterator<Item = u8>;
}

macro_rules! numbers_as_bytes {
    ($($type:ty),*) => {$(
        impl Bytes for $type {
            fn bytes(self) -> impl IntoIterator<Item = u8> {
                self.to_ne_bytes()
            }
        }
    )*};
}

numbers_as_bytes!(u32, u64, f32);

impl Bytes for Record {
    fn bytes(self) -> impl IntoIterator<Item = u8> {
        [self.payload, self.key].into_iter().flat_map(u64::to_ne_bytes)
    }
}

impl Radixable<u64> for Record {
    type Key = u64;

    #[inline]
    fn key(&self) -> u64 {
        self.key
    }
}

impl PartialEq for Record {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl PartialOrd for Record {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.compare(other))
    }
}

impl rdst::RadixKey for Record {
    const LEVELS: usize = u64::LEVELS;

    #[inline]
    fn get_level(&self, level: usize) -> u8 {
        self.key.get_level(level)
    }
}
