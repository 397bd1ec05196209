//! The readable form of a `MultiMap`, and how it is built.
//!
//! Keys are split by hash into shards that fit a core's cache. Building takes two parallel passes:
//! each chunk of entries is sorted by shard, then each shard reads its stretch of every chunk and
//! sorts those values by key. Both sorts are stable, so values keep their order.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::iter::{Flatten, FusedIterator};
use std::{fmt, slice};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use piecework_core::tuning::{AMPLE_SHARDS, LARGEST_SHARD, SMALLEST_SHARD};

use super::grouper::Grouper;
use crate::Temp;
use crate::gather::merge::each_in_parallel;
use crate::gather::room::{Room, Taken, extend_by_rooms};

/// Sorting a chunk writes to this many places at once, which must stay in the first-level cache.
const MOST_SHARDS: usize = 256;

#[derive(Clone)]
pub(super) struct Index<K, V> {
    /// One for each shard, then empty ones that are kept for their memory.
    tables: Vec<HashTable<Group<K>>>,
    /// The number of shards, a power of two, less one.
    shard_mask: usize,
    values: Vec<V>,
}

/// A key, and where its values are.
#[derive(Clone)]
struct Group<K> {
    key: K,
    /// While its shard is being built, this is the group's number instead.
    start: u32,
    end: u32,
}

impl<K, V> Index<K, V> {
    pub const fn new() -> Self {
        Self { tables: Vec::new(), shard_mask: 0, values: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.tables.iter_mut().for_each(HashTable::clear);
        self.values.clear();
    }

    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> &[V]
    where
        K: Borrow<Q>,
    {
        let hash = hash(key);
        let table = self.tables.get(shard_of(hash, self.shard_mask));
        let group = table.and_then(|table| table.find(hash, |group| group.key.borrow() == key));
        group.map_or(&[], |group| self.values_of(group))
    }

    pub fn key_count(&self) -> usize {
        self.tables.iter().map(HashTable::len).sum()
    }

    pub fn iter(&self) -> Iter<'_, K, V> {
        Iter { index: self, groups: self.tables.iter().flatten() }
    }

    pub fn values(&self) -> &[V] {
        &self.values
    }

    #[inline]
    fn values_of(&self, group: &Group<K>) -> &[V] {
        &self.values[group.start as usize..group.end as usize]
    }
}

/// Each key of a [`MultiMap`](super::MultiMap), with its values.
#[must_use = "an iterator does nothing until it is consumed"]
pub struct Iter<'a, K, V> {
    index: &'a Index<K, V>,
    groups: Flatten<slice::Iter<'a, HashTable<Group<K>>>>,
}

impl<'a, K, V> Iterator for Iter<'a, K, V> {
    type Item = (&'a K, &'a [V]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.groups.next().map(|group| (&group.key, self.index.values_of(group)))
    }
}

impl<K, V> FusedIterator for Iter<'_, K, V> {}

impl<K, V> Clone for Iter<'_, K, V> {
    fn clone(&self) -> Self {
        Self { index: self.index, groups: self.groups.clone() }
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for Iter<'_, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

impl<K: Hash + Eq + Clone + Send, V: Send> Index<K, V> {
    /// Turns the index back into entries.
    pub fn drain(&mut self, mut push: impl FnMut(K, V)) {
        Temp::with(|temp| {
            let mut groups = temp.vec();
            groups.extend(self.tables.iter_mut().flat_map(HashTable::drain));
            groups.sort_unstable_by_key(|group| group.start);
            let mut values = self.values.drain(..);
            for Group { key, start, end } in groups {
                let keys = std::iter::repeat_n(key, (end - start) as usize);
                keys.zip(&mut values).for_each(|(key, value)| push(key, value));
            }
        });
    }

    /// Replaces the contents with the entries of `chunks`, which it empties.
    pub fn build(&mut self, chunks: &mut [Vec<(K, V)>]) {
        let len: usize = chunks.iter().map(Vec::len).sum();
        assert!(u32::try_from(len).is_ok(), "a MultiMap cannot hold {len} values: split it");
        let ample = (len / SMALLEST_SHARD).min(AMPLE_SHARDS);
        let shards = ample.max(len / LARGEST_SHARD).next_power_of_two().min(MOST_SHARDS);
        self.clear();
        self.shard_mask = shards - 1;
        self.tables.resize_with(shards.max(self.tables.len()), HashTable::new);

        Temp::with(|temp| {
            let ends = temp.alloc_slice_fill(chunks.len() * shards, 0);
            let work = chunks.iter_mut().zip(ends.chunks_mut(shards));
            each_in_parallel("MultiMap: shard", len, work, |(chunk, ends)| {
                shard_chunk(chunk, ends)
            });

            let mut rests = temp.vec();
            rests.extend(chunks.iter_mut().map(Taken::all));
            let mut stretches = temp.vec();
            stretches.reserve_exact(ends.len());
            let shard_lens = temp.alloc_slice_fill(shards, 0);
            for (shard, shard_len) in shard_lens.iter_mut().enumerate() {
                for (rest, ends) in rests.iter_mut().zip(ends.chunks(shards)) {
                    let len = (ends[shard] - start_of(shard, ends)) as usize;
                    stretches.push(rest.split_front(len));
                    *shard_len += len;
                }
            }

            extend_by_rooms(&mut self.values, shard_lens, |rooms| {
                let mut end = 0;
                let inputs = stretches.chunks_mut(rests.len()).zip(&*shard_lens);
                let work = inputs.zip(&mut self.tables).zip(rooms).map(|((input, table), room)| {
                    let (stretches, &len) = input;
                    end += len;
                    Shard { stretches, table, room, start: (end - len) as u32 }
                });
                each_in_parallel("MultiMap: group", len, work, Shard::build);
            });
        });
    }
}

/// Sorts `chunk` by shard, and notes where each shard's entries end.
fn shard_chunk<K: Hash, V>(chunk: &mut Vec<(K, V)>, ends: &mut [u32]) {
    let len = chunk.len();
    if let [only] = ends {
        *only = len as u32;
        return;
    }
    Temp::with(|temp| {
        let mask = ends.len() - 1;
        let mut by_shard = Grouper::new(temp, len as u32);
        by_shard
            .extend(Taken::all(chunk), move |entry| (shard_of(hash(&entry.0), mask) as u32, entry));
        extend_by_rooms(chunk, &[len], |rooms| by_shard.finish(&mut rooms[0], ends));
    });
}

/// What one thread needs to build one shard.
struct Shard<'a, 'chunks, 'values, K, V> {
    stretches: &'a mut [Taken<'chunks, (K, V)>],
    table: &'a mut HashTable<Group<K>>,
    room: &'a mut Room<'values, V>,
    /// Where the room lies among all the values.
    start: u32,
}

impl<K: Hash + Eq, V> Shard<'_, '_, '_, K, V> {
    fn build(&mut self) {
        Temp::with(|temp| {
            let len: usize = self.stretches.iter().map(Taken::len).sum();
            let mut by_key = Grouper::new(temp, len as u32);
            for stretch in self.stretches.iter_mut() {
                let table = &mut *self.table;
                let entries = stretch.split_front(stretch.len());
                by_key.extend(entries, move |(key, value)| (number_of(table, key), value));
            }
            let ends = temp.alloc_slice_fill(self.table.len(), 0);
            by_key.finish(self.room, ends);
            for group in self.table.iter_mut() {
                let number = group.start as usize;
                group.start = self.start + start_of(number, ends);
                group.end = self.start + ends[number];
            }
        });
    }
}

/// Numbers the keys in order of first appearance.
#[inline]
fn number_of<K: Hash + Eq>(table: &mut HashTable<Group<K>>, key: K) -> u32 {
    let key_hash = hash(&key);
    match table.find(key_hash, |group| group.key == key) {
        Some(group) => group.start,
        None => add_group(table, key, key_hash),
    }
}

/// Out of line, which leaves the registers to the search.
#[inline(never)]
fn add_group<K: Hash>(table: &mut HashTable<Group<K>>, key: K, key_hash: u64) -> u32 {
    let number = table.len() as u32;
    table.insert_unique(key_hash, Group { key, start: number, end: 0 }, |group| hash(&group.key));
    number
}

#[inline]
fn start_of(group: usize, ends: &[u32]) -> u32 {
    group.checked_sub(1).map_or(0, |before| ends[before])
}

#[inline]
fn hash<Q: Hash + ?Sized>(key: &Q) -> u64 {
    FixedState::default().hash_one(key)
}

/// Uses bits that the tables do not, or all of a shard's keys would collide.
#[inline]
fn shard_of(hash: u64, mask: usize) -> usize {
    (hash >> 40) as usize & mask
}
