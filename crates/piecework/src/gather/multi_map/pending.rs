//! The entries of a `MultiMap` that are not indexed yet.

use piecework_core::tuning::{LONGEST_JOINED_LIST, SHORTEST_ADOPTED_LIST};

use crate::gathering::{Allowance, Footprint};

/// Entries in order of insertion: those of `chunks[..used]`, then `latest`.
#[derive(Clone)]
pub(super) struct Pending<K, V> {
    /// Those past `used` are empty, and kept for their memory.
    chunks: Vec<Vec<(K, V)>>,
    used: usize,
    latest: Vec<(K, V)>,
    allowance: Allowance,
}

impl<K, V> Pending<K, V> {
    pub const fn new() -> Self {
        Self { chunks: Vec::new(), used: 0, latest: Vec::new(), allowance: Allowance::new() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.used == 0 && self.latest.is_empty()
    }

    #[inline]
    pub fn push(&mut self, key: K, value: V) {
        self.latest.push((key, value));
    }

    pub fn clear(&mut self) {
        self.chunks[..self.used].iter_mut().for_each(Vec::clear);
        self.used = 0;
        self.latest.clear();
    }

    /// Takes over all of `later`, and leaves it with spare memory in exchange.
    pub fn append(&mut self, later: &mut Self) {
        self.close_latest();
        for chunk in &mut later.chunks[..later.used] {
            self.take_over(chunk);
        }
        later.used = 0;
        self.take_over(&mut later.latest);
    }

    /// Has `take` take all the entries. Then frees the chunks, if they hold much more memory than
    /// they have needed of late.
    pub fn drain_chunks(&mut self, take: impl FnOnce(&mut [Vec<(K, V)>])) {
        self.close_latest();
        let footprint = self.footprint();
        take(&mut self.chunks[..self.used]);
        self.clear();
        if !self.allowance.renew(footprint) {
            (self.chunks, self.latest) = (Vec::new(), Vec::new());
        }
    }

    pub fn footprint(&self) -> Footprint {
        let lists = self.chunks.iter().chain([&self.latest]);
        lists.map(|list| Footprint::of::<(K, V)>(list.len(), list.capacity())).sum()
    }

    /// Puts the entries that `fill` pushes before all others.
    pub fn prepend(&mut self, fill: impl FnOnce(&mut Front<'_, K, V>)) {
        let later = self.used;
        self.new_chunk();
        fill(&mut Front(self));
        self.chunks[..self.used].rotate_left(later);
    }

    fn close_latest(&mut self) {
        let mut latest = std::mem::take(&mut self.latest);
        self.take_over(&mut latest);
        self.latest = latest;
    }

    fn take_over(&mut self, entries: &mut Vec<(K, V)>) {
        if entries.len() >= SHORTEST_ADOPTED_LIST {
            std::mem::swap(self.new_chunk(), entries);
        } else if !entries.is_empty() {
            match self.chunks[..self.used].last_mut() {
                Some(last) if last.len() < LONGEST_JOINED_LIST => last.append(entries),
                _ => self.new_chunk().append(entries),
            }
        }
    }

    fn new_chunk(&mut self) -> &mut Vec<(K, V)> {
        if self.used == self.chunks.len() {
            self.chunks.push(Vec::new());
        }
        self.used += 1;
        &mut self.chunks[self.used - 1]
    }
}

/// Fills chunks of the usual length. Chunks change hands with every merge, so one that had held a
/// whole map would soon be one of many.
pub(super) struct Front<'a, K, V>(&'a mut Pending<K, V>);

impl<K, V> Front<'_, K, V> {
    #[inline]
    pub fn push(&mut self, key: K, value: V) {
        match &mut self.0.chunks[self.0.used - 1] {
            last if last.len() < LONGEST_JOINED_LIST => last.push((key, value)),
            _ => self.0.new_chunk().push((key, value)),
        }
    }
}
