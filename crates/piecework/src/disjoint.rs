//! Lists of indexes in which none occurs twice, so that threads may write what they name.

use std::error::Error;
use std::ops::Deref;
use std::sync::Arc;
use std::{fmt, mem};

use foldhash::fast::RandomState;
use hashbrown::HashMap;
use piecework_core::tuning::MOST_PLACES_PER_INDEX;

/// Entries of `N` indexes each, in which no index occurs twice. It reads as a slice of the entries.
///
/// [`pick`](crate::pick) uses one to let a parallel job write scattered elements, such as the two
/// bodies of each constraint. Clones share the entries.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Disjoint<const N: usize>(Arc<Checked<N>>);

/// `pick` is sound because no index occurs twice, and none is above `greatest`.
#[derive(Default, PartialEq, Eq, Hash)]
struct Checked<const N: usize> {
    entries: Vec<[u32; N]>,
    greatest: u32,
}

impl<const N: usize> Disjoint<N> {
    /// Checks the entries, in time and memory that follow their number and not their values.
    ///
    /// # Errors
    ///
    /// If an index occurs twice, in two entries or in one.
    pub fn new(entries: Vec<[u32; N]>) -> Result<Self, DisjointError> {
        let indexes = entries.as_flattened();
        let greatest = indexes.iter().copied().max().unwrap_or(0);
        let mut seen = Table::new(indexes.len(), greatest);
        match indexes.iter().position(|&index| mem::replace(seen.at(index), true)) {
            None => Ok(Self(Arc::new(Checked { entries, greatest }))),
            Some(second) => {
                let index = indexes[second];
                let first = indexes.iter().take_while(|&&other| other != index).count();
                Err(DisjointError { index, entries: [first / N, second / N] })
            }
        }
    }

    /// Sorts `items` into groups, in each of which no two items share one of their `indexes`: it
    /// colours a graph of constraints. A group's entries and its items are in step.
    ///
    /// Each item goes to the first group that can take it, of the first 64, and else to one after
    /// all that hold its neighbours. So the result is the same every time, and items keep their
    /// order within a group.
    ///
    /// ```
    /// use piecework::Disjoint;
    ///
    /// let chain = [(0, 1), (1, 2), (2, 3)];
    /// let groups = Disjoint::groups(chain, |&(a, b)| [a, b]);
    /// assert_eq!(groups[0].0[..], [[0, 1], [2, 3]]);
    /// assert_eq!(groups[1].1, [(1, 2)]);
    /// ```
    ///
    /// # Panics
    ///
    /// If one item has the same index twice, since no group could hold it.
    #[must_use]
    #[track_caller]
    pub fn groups<Item>(
        items: impl IntoIterator<Item = Item>,
        indexes: impl FnMut(&Item) -> [u32; N],
    ) -> Vec<(Self, Vec<Item>)> {
        let items = Vec::from_iter(items);
        let entries = Vec::from_iter(items.iter().map(indexes));
        let greatest = entries.as_flattened().iter().copied().max().unwrap_or(0);
        let mut taken = Table::<Colours>::new(entries.len() * N, greatest);
        let mut groups = Vec::<(Checked<N>, Vec<Item>)>::new();
        for (position, (entry, item)) in entries.into_iter().zip(items).enumerate() {
            let around = entry.iter().fold(Colours::default(), |all, &i| all.union(*taken.at(i)));
            let colour = around.first_free();
            for index in entry {
                assert!(
                    taken.at(index).insert(colour),
                    "item {position} has the index {index} twice, so no group can hold it: leave \
                     out what joins an element to itself"
                );
            }
            groups.resize_with(groups.len().max(colour + 1), Default::default);
            let (checked, items) = &mut groups[colour];
            checked.greatest = entry.into_iter().fold(checked.greatest, u32::max);
            checked.entries.push(entry);
            items.push(item);
        }
        groups.into_iter().map(|(checked, items)| (Self(Arc::new(checked)), items)).collect()
    }

    /// The first entry with an index that a slice of this length lacks, and that index.
    pub(crate) fn first_beyond(&self, len: usize) -> Option<(usize, u32)> {
        if (self.0.greatest as usize) < len {
            return None;
        }
        let mut indexes = self.as_flattened().iter().copied().enumerate();
        indexes.find(|&(_, index)| index as usize >= len).map(|(place, index)| (place / N, index))
    }
}

impl<const N: usize> Deref for Disjoint<N> {
    type Target = [[u32; N]];

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0.entries
    }
}

impl<const N: usize> fmt::Debug for Disjoint<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Disjoint").field(&self.0.entries).finish()
    }
}

/// An index occurred twice in the entries given to [`Disjoint::new`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DisjointError {
    index: u32,
    entries: [usize; 2],
}

impl fmt::Display for DisjointError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { index, entries: [first, second] } = self;
        if first == second {
            return write!(f, "index {index} occurs twice in entry {first}; leave that entry out");
        }
        write!(
            f,
            "index {index} occurs in both entry {first} and entry {second}; `Disjoint::groups` \
             puts such entries in different groups"
        )
    }
}

impl Error for DisjointError {}

/// The groups that an index cannot join any more.
#[derive(Clone, Copy, Default)]
struct Colours {
    /// A bit for each of the first groups.
    first: u64,
    /// How many of the groups after those are closed to it. A count keeps the time for an index
    /// with thousands of neighbours linear.
    later: usize,
}

impl Colours {
    const FIRST: usize = u64::BITS as usize;

    fn union(self, other: Self) -> Self {
        Self { first: self.first | other.first, later: self.later.max(other.later) }
    }

    fn first_free(self) -> usize {
        match self.first.trailing_ones() as usize {
            Self::FIRST => Self::FIRST + self.later,
            free => free,
        }
    }

    /// Returns whether the colour was free.
    fn insert(&mut self, colour: usize) -> bool {
        match colour.checked_sub(Self::FIRST) {
            Some(later) => mem::replace(&mut self.later, later + 1) <= later,
            None => {
                let before = self.first;
                self.first |= 1 << colour;
                self.first != before
            }
        }
    }
}

/// A value for each index, in memory that follows how many there are.
enum Table<V> {
    Dense(Vec<V>),
    Sparse(HashMap<u32, V, RandomState>),
}

impl<V: Clone + Default> Table<V> {
    fn new(indexes: usize, greatest: u32) -> Self {
        if greatest as usize / MOST_PLACES_PER_INDEX <= indexes {
            Self::Dense(vec![V::default(); greatest as usize + 1])
        } else {
            Self::Sparse(HashMap::with_capacity_and_hasher(indexes, RandomState::default()))
        }
    }

    #[inline]
    fn at(&mut self, index: u32) -> &mut V {
        match self {
            Self::Dense(values) => &mut values[index as usize],
            Self::Sparse(values) => values.entry(index).or_default(),
        }
    }
}
