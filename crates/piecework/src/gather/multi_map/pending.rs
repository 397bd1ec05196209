//! The entries of a `MultiMap` that are not indexed yet.

/// A shorter list is copied rather than taken over, since a chunk costs something in every shard.
const SHORTEST_CHUNK: usize = 512;

/// Short lists are copied into one chunk until it is this long, so that there are several chunks
/// for the threads to share.
const FULL_CHUNK: usize = 4096;

/// Entries in order of insertion: those of `chunks[..used]`, then `latest`.
#[derive(Clone)]
pub(super) struct Pending<K, V> {
    /// Those past `used` are empty, and kept for their memory.
    chunks: Vec<Vec<(K, V)>>,
    used: usize,
    latest: Vec<(K, V)>,
}

impl<K, V> Pending<K, V> {
    pub const fn new() -> Self {
        Self { chunks: Vec::new(), used: 0, latest: Vec::new() }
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
        self.chunks();
        for chunk in &mut later.chunks[..later.used] {
            self.take_over(chunk);
        }
        later.used = 0;
        self.take_over(&mut later.latest);
    }

    /// All the entries.
    pub fn chunks(&mut self) -> &mut [Vec<(K, V)>] {
        let mut latest = std::mem::take(&mut self.latest);
        self.take_over(&mut latest);
        self.latest = latest;
        &mut self.chunks[..self.used]
    }

    /// An empty chunk whose entries come before all others.
    pub fn new_first_chunk(&mut self) -> &mut Vec<(K, V)> {
        self.new_chunk();
        self.chunks[..self.used].rotate_right(1);
        &mut self.chunks[0]
    }

    fn take_over(&mut self, entries: &mut Vec<(K, V)>) {
        if entries.len() >= SHORTEST_CHUNK {
            std::mem::swap(self.new_chunk(), entries);
        } else if !entries.is_empty() {
            match self.chunks[..self.used].last_mut() {
                Some(last) if last.len() < FULL_CHUNK => last.append(entries),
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
