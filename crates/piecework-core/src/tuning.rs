//! Every constant that trades one cost against another, each with its reason.
//!
//! No result depends on one, unless its section says so. A size that a layout, a file format or a
//! proof of soundness is built around stands beside that. Temp, which is below this crate, has a
//! file of its own.

use std::time::Duration;

use crate::clock::Time;

// Threads

/// What the main thread has on Linux and macOS, so that a body that fits there fits anywhere.
pub const STACK_SIZE: usize = 8 << 20;
/// Waits within waits may fill one part in this many of a stack. The rest is for the bodies.
pub const STACK_SHARE_OF_WAITS: usize = 4;
/// A pool may have this many spare workers for each worker, so that each can wait two jobs deep.
pub const SPARES_PER_WORKER: usize = 2;
/// A small pool may have this many all the same, since outside threads lend a core too.
pub const LEAST_SPARE_CAP: usize = 8;
/// More than this from the environment is taken for a slip of the finger.
pub const MOST_WORKERS_FROM_ENVIRONMENT: usize = 4096;

// Workers

/// A worker always spins this long before it sleeps, which is about what the system call costs.
pub const SHORT_SEARCH: Time = Time::from_micros(4);
/// While longer spins find work, it spins this long, which bridges the gaps within a frame.
pub const LONG_SEARCH: Time = Time::from_micros(128);
/// While they find none, it tries one after at most this many short ones.
pub const MOST_SHORT_SEARCHES: u32 = 63;
/// The most entries that one steal takes, which bounds how long a thief holds the queue's lock.
pub const MOST_STOLEN: u32 = 1024;
/// Every so many jobs a worker looks at other queues first, so that jobs which keep scheduling
/// more jobs cannot starve the rest.
pub const FAIRNESS_INTERVAL: u32 = 1024;
/// A worker lets go of the records that it has run this many at a time, for one atomic step.
pub const SHOWN_RECORDS: usize = 16;
/// Jobs are a stream if there is one this often. They are then too small to gain from more threads.
pub const STREAM_PERIOD: Time = Time::from_nanos(250);
/// The first pause between two steals from a stream: a few dozen jobs.
pub const SHORTEST_STEAL_PAUSE: Time = Time::from_micros(2);
/// The longest such pause: about as many jobs as one steal takes.
pub const LONGEST_STEAL_PAUSE: Time = Time::from_micros(64);
/// How often a worker checks its distance from a stream, which reads other threads' counts.
pub const JOBS_PER_DISTANCE_CHECK: u64 = 256;
/// With this many jobs between them, two threads rarely want the same record.
pub const SAFE_DISTANCE: u64 = 1024;
/// A searcher with no core of its own leaves a stream alone for this long: fifty wake-ups' time.
pub const STAND_BY: Duration = Duration::from_micros(250);

// Queues

/// How full a queue gets depends on timing, so it starts roomy enough for most frames. A model's
/// is tiny, so that it wraps round and grows.
pub const QUEUE_CAPACITY: u32 = if cfg!(piecework_loom) { 2 } else { 2048 };
/// A queue that is larger than this has met a spike, and gives its memory back.
pub const KEPT_QUEUE_CAPACITY: u32 = 128 * 1024;

// Waiters

/// About what it costs to sleep and be woken. Most waits within a frame are shorter.
pub const WAITER_SPIN: Time = Time::from_micros(60);
/// After a timed sleep, just enough to see whether things have changed.
pub const WAITER_SPIN_AFTER_TIMEOUT: Time = Time::from_micros(10);
/// A waiter that ignores news does so for this long at first: a small part of a frame.
pub const FIRST_TIMED_SLEEP: Duration = Duration::from_micros(500);
/// And at most for this long, since the news may be of work that nobody else will run.
pub const LONGEST_TIMED_SLEEP: Duration = Duration::from_millis(8);
/// A fence or a read rarely takes this long, so a wait for a signal then looks for a likely cause.
pub const SUSPICIOUS_SIGNAL_WAIT: Duration = Duration::from_secs(5);
/// A list of this many records is cheaper to go through than to be clever about.
pub const FEW_RECORDS: usize = 16;
/// A waiter remembers its place in this many long lists. It is rarely behind more than one.
pub const REMEMBERED_LISTS: usize = 64;
/// How many addresses a mailbox keeps, unless a waiter with a large graph asks for more.
pub const MAILBOX_CAPACITY: usize = if cfg!(piecework_loom) { 2 } else { 64 };
/// Fewer wakers than this are not worth checking for tasks that have gone.
pub const FEW_WAKERS: usize = 64;
/// The time between two such checks, and what each waker adds to it. Live tasks must have
/// registered again well before the next, or they would keep waking each other.
pub const WAKER_CHECK_INTERVAL: Time = Time::from_micros(1_000_000);
pub const WAKER_CHECK_INTERVAL_EACH: Time = Time::from_micros(10);
/// How many jobs a scope takes before it first forgets finished ones. Most scopes have fewer.
pub const FIRST_SWEEP: usize = 8;
/// Later sweeps are this far apart, so that few of the records they touch are in a worker's hands.
pub const USUAL_SWEEP: usize = 1024;

// Loops

/// Above this, handing work to a thread that is awake saves more than it costs.
pub const WORTH_SHARING: Time = Time::from_micros(5);
/// Between cores that share a cache it can pay from this on, which a thread learns as it goes.
pub const WORTH_SHARING_NEARBY: Time = Time::from_nanos(2500);
/// It learns from shared loops below this. In longer ones the cost is lost in the noise.
pub const LONGEST_TELLING_LOOP: Time = Time::from_micros(25);
/// Each of them moves its threshold by this much, so that an interruption counts for little.
pub const THRESHOLD_STEP: Time = Time::from_nanos(250);
/// Below this, a sleeping thread would arrive too late to repay the call that wakes it.
pub const WORTH_WAKING: Time = Time::from_micros(60);
/// A nanosecond of a loop pays for this many bytes that a further thread clears and hands back.
pub const BYTES_PAID_PER_NANO: usize = 5;
/// Where helpers have lately been of no use, loops below this run alone. A wake-up that is wasted on
/// a longer one costs it two percent at most.
pub const WORTH_A_WASTED_WAKE: Time = Time::from_micros(700);
/// At most this many do so in a row, before one is shared to see whether things have changed.
pub const MOST_UNSHARED_LOOPS: u32 = 7;
/// Loops that follow each other within this time count as one stretch of work.
pub const STREAK_GAP: Time = Time::from_micros(50);
/// A loop that is expected to be short checks that belief after each of this many pieces.
pub const TIMED_PIECES: usize = 16;
/// Where it cannot afford that it has this many, and a brief loop checks only after the first.
pub const FEWEST_PIECES: usize = 4;
/// What it costs to end a piece and read the clock.
pub const CLOCK_COST: Time = Time::from_nanos(16);
/// A thread affords a timed loop once in this time, which makes their cost half a percent.
pub const TIMED_LOOP_PERIOD: Time = Time::from_micros(50);
/// It saves up for this many, so that all the loops of a frame are timed.
pub const SAVED_TIMED_LOOPS: u64 = 64;
/// A frame rarely has more kinds of loop. Two that share a slot are only treated as new.
pub const REMEMBERED_LOOPS: usize = 256;
/// A chunk aims to take this long: taking it then costs a fraction of a percent.
pub const CHUNK_TIME: Time = Time::from_micros(20);
/// Chunks shrink towards the end of a range so that threads finish together, but not below this.
pub const SHORTEST_CHUNK: Time = Time::from_nanos(600);
/// Cheap calls say nothing of those that follow, so no chunk is more than this part of a range.
pub const CHUNKS_PER_RANGE: usize = 8;
/// For the same reason, a thread takes at most this many times the calls that it has just timed.
pub const GROWTH: usize = 8;
/// A slice aims to take this long. If its calls turn dear, they are what a cancellation waits for.
pub const SLICE_TIME: Time = Time::from_nanos(400);
/// A batch whose size the user chose ends once begun, unless it is longer than this.
pub const LONGEST_WHOLE_BATCH: usize = 4096;
/// The clock is read once in this many slices, which costs less than the slicing does.
pub const SLICES_PER_READING: usize = 16;
/// Four of the widest vectors of `f32`: whole multiples of it leave no scalar tail.
pub const VECTOR_STRIDE: usize = 64;
/// Slices of a laned job hold whole blocks, or where that would leave a thread idle, multiples of this.
pub const LEAST_LANED_GRAIN: usize = 32;
/// Each thread that joins a loop invites this many more, so all have come in logarithmic time.
pub const INVITATIONS: usize = 2;
/// The helpers' last chunks are short, so the leader spins for them before it starts a real wait.
pub const SPIN_FOR_HELPERS: Time = Time::from_micros(10);
/// The longest that a loop pauses for more urgent work, which may be blocked on its lock.
pub const LONGEST_PAUSE: Duration = Duration::from_millis(10);
/// After a pause that ran out, a loop runs this long if other work was advancing, which leaves
/// that work nine tenths of the core.
pub const TURN_BESIDE_BUSY_WORK: Time = Time::from_micros(1000);
/// And this long if none was, so that a loop whose lock others wait for keeps nine tenths.
pub const TURN_BESIDE_BLOCKED_WORK: Time = Time::from_micros(90_000);

// Batches. Changing one changes the bits of users' float sums, though never between runs of a build.

/// A short job has up to this many batches, so that a few heavy calls still spread over the cores.
pub const FEW_BATCHES: usize = 64;
/// A very short one has this many, or cheap calls would drown in their batches.
pub const FEWEST_BATCHES: usize = 16;
/// That is until the batches have this length, which fills a vector.
pub const SHORT_VISIBLE_BATCH: usize = 16;
/// Or this, which hides their cost, if the job has them only for its gathers.
pub const SHORT_BATCH: usize = 256;
/// A long job has up to this many. More would only lengthen the merge.
pub const MANY_BATCHES: usize = 256;
/// Between the two, batches stay at this length.
pub const AMPLE_BATCH: usize = 4096;
/// A `#[batch]` body cannot be stopped within its batch, so that is no longer than this.
pub const LONGEST_VISIBLE_BATCH: usize = 1 << 14;
/// The same where each batch has a heavy part to pay for.
pub const LONGEST_HEAVY_VISIBLE_BATCH: usize = 1 << 18;
/// Bounds a gather's memory when its batches are more.
pub const MOST_SEGMENTS: usize = 1024;
/// A gather's part is heavy if it takes more than a few cache lines.
pub const LIGHT_BYTES: usize = 256;
/// Heavy parts get a byte for each call, up to this many bytes in all.
pub const MOST_HEAVY_BYTES: usize = 4 << 20;
/// However heavy they are, a job of up to so many calls has so many. Four add a tenth to a million
/// cheap calls that count into 65,536 bins. Very few calls are worth sharing only if they are dear,
/// and then pay for more.
pub const LEAST_HEAVY_PARTS: [(usize, usize); 4] =
    [(1 << 10, FEWEST_BATCHES), (1 << 21, 4), (1 << 25, 8), (usize::MAX, 16)];

// The parts of gathers

/// Lists that double hold up to twice their use, and this leaves room for the use to move about.
pub const HELD_PER_USED: usize = 6;
/// This much is not worth giving back.
pub const NEGLIGIBLE_BYTES: usize = 512 << 10;
/// A peak fades by one part in this many with each use: one that returns every second is kept.
pub const PEAK_FADING: usize = 128;
/// The list of plain gathers' parts holds this many sets: more than the kinds of gather in a frame.
pub const MOST_SPARE_SETS: usize = 64;
/// It never holds more memory.
pub const MOST_SPARE_BYTES: usize = 256 << 20;
/// A larger set is kept only when its kind of job comes a second time.
pub const MOST_SPARE_BYTES_AT_FIRST: usize = 16 << 20;
/// A set that is larger than this goes when it has lain unused for [`SPARE_PATIENCE`] other gathers.
pub const SMALL_SPARE_BYTES: usize = 1 << 20;
pub const SPARE_PATIENCE: u64 = 512;
/// Moving fewer entries than this takes less time than waking a worker.
pub const LEAST_PARALLEL_ENTRIES: usize = 4096;
/// The same for bytes that are only copied.
pub const LEAST_PARALLEL_BYTES: usize = 512 << 10;

// Ready-made gathers

/// Histograms merge this many bins of every part at a time, which stay in the first-level cache.
pub const BINS_MERGED_AT_ONCE: usize = 2048;
/// Enough to hide the cost of a filter's block, and few enough to share a list of modest length.
pub const FILTER_MASKS_PER_BLOCK: usize = 128;
/// Up to this size in bytes, copying every element costs a filter less than finding the selected ones.
pub const LARGEST_FILTERED_DENSELY: usize = 16;
/// Up to this many selected in a block, finding them is faster after all.
pub const MOST_FILTERED_SPARSELY: usize = 512;
/// Long enough to hide the cost of a block. Like a batch, it decides how floats round.
pub const PREFIX_SUM_BLOCK: usize = 16 << 10;
/// Fewer entries would not pay for a shard of a `MultiMap`.
pub const SMALLEST_SHARD: usize = 4096;
/// About as many entries as fit the second-level cache with their table.
pub const LARGEST_SHARD: usize = 16 << 10;
/// Enough for the threads to share. With more, each reads its entries in shorter stretches.
pub const AMPLE_SHARDS: usize = 32;
/// A `MultiMap` copies a shorter list of entries, since each that it adopts costs something in every shard.
pub const SHORTEST_ADOPTED_LIST: usize = 512;
/// It copies them into one list until that is this long, so that there are several to share.
pub const LONGEST_JOINED_LIST: usize = 4096;
/// `Disjoint` uses a table with a place for every index, up to this many places for each that occurs.
pub const MOST_PLACES_PER_INDEX: usize = 16;

// Lanes

/// Packing is considered only for a loop that is expected to take this many more turns.
pub const FEWEST_TURNS_TO_PACK_FOR: usize = 10;
/// How many lanes may be moved for each turn that this is expected to save a gang.
pub const MOVES_PER_TURN: usize = 1;

// Sorts. A *stripe* is one task's share of a pass over all the elements.

/// Enough that threads which start late or run slowly still end together.
pub const SORT_TASKS_PER_THREAD: usize = 8;
/// Below this, copying takes less time than waking a thread.
pub const LEAST_BYTES_PER_COPY_TASK: usize = 256 << 10;
/// Less than this is sorted before a sleeping thread can join in.
pub const LEAST_PER_BUCKET_TASK: usize = 4096;
/// A test for sorted input compares this many pairs one by one, since most input fails among them.
pub const PRESORTED_PROBE: usize = 8;
/// It then compares this many without a branch between them, which lets the compiler vectorise it.
pub const PRESORTED_STRIDE: usize = 32;
/// Less than this is scanned or reversed before a sleeping thread can join in.
pub const LEAST_PER_PRESORTED_TASK: usize = 1 << 17;

// Comparison sorts. Changing one may change the order that an unstable sort leaves ties in.

/// Up to here there is too little work to share, or to pay for a sample.
pub const LONGEST_STD_SORT: usize = 2048;
/// Few values are sorted so quickly that it takes more of them to be worth sharing.
pub const LONGEST_FEW_VALUES_ALONE: usize = 1 << 16;
/// Below this, choosing a pivot costs as much as a stable partition saves.
pub const SHORTEST_STABLE_PARTITION: usize = 64;
/// Less than this is sorted before a sleeping thread can join in.
pub const LEAST_PER_SORT_TASK: usize = 4096;
/// An element that owns memory is usually compared through it, which takes several times as long.
pub const LEAST_OWNERS_PER_SORT_TASK: usize = 1024;
/// Halving an unstable sort adds a merge, so it takes more to gain than a merge sort does.
pub const LONGEST_QUICKSORT: usize = 16_383;
pub const LONGEST_QUICKSORT_OF_OWNERS: usize = 2047;
/// Our quicksort's partition moves every element, which does not pay for those of more bytes.
pub const LARGEST_QUICKSORTED: usize = 64;
/// More than this means many ties or a hostile pattern, rather than bad luck.
pub const MOST_LOPSIDED_PARTITIONS: u32 = 3;
/// Sampling for smaller buckets costs more than it saves.
pub const SHORTEST_SAMPLED_BUCKET: usize = 2048;
/// With fewer buckets, merging is as fast.
pub const SHORTEST_DISTRIBUTION: usize = 16 * SHORTEST_SAMPLED_BUCKET;
/// A stripe of a distribution uses one of its trees. The more there are, the less the buckets overlap.
pub const TREES_PER_STRIPE: usize = 4;
/// The stripes in the first partition of few values. Joining them costs part of a pass, so later
/// partitions, which run side by side anyway, have fewer and then one.
pub const FEW_VALUES_STRIPES: usize = 16;
/// Less than this is partitioned before a sleeping thread can join in.
pub const SHORTEST_FEW_VALUES_STRIPE: usize = LONGEST_FEW_VALUES_ALONE / 2;
/// std takes two passes to find that a part has one value, where we take a scan. But its pivots are
/// cheaper.
pub const LONGEST_FEW_VALUES_FOR_STD: usize = 256;
/// A stripe starts within this many elements of where it should, or is left to the one before.
pub const STRIPE_START_SEARCH: usize = 8192;
/// The most steps that a merge takes between looks for a streak, each of which costs a branch.
pub const MERGE_ROUND: usize = 64;
/// A stream that takes this many elements in a row from one run looks for the end of the streak.
pub const MERGE_STREAK: usize = 24;
/// A stream with a shorter run would make the rounds too short to pay for their bookkeeping.
pub const SHORTEST_MERGE_RUN: usize = 4;
/// A shorter stream is not worth the search that halves it.
pub const SHORTEST_MERGE_SPLIT: usize = 64;
/// A shorter merge takes less time than waking a thread.
pub const LEAST_PER_MERGE_TASK: usize = 1 << 14;

// Radix sorts

/// Up to here, insertion beats clearing and summing the counters.
pub const LONGEST_INSERTION_SORT: usize = 24;
/// This and its scratch memory fit a second-level cache.
pub const MOST_RADIX_BYTES_IN_CACHE: usize = 256 << 10;
/// Spreading fewer elements than this costs more than it saves, however large they are.
pub const SHORTEST_SPREAD: usize = 4096;
/// Less than this is scanned before a sleeping thread can join in.
pub const LEAST_PER_KEY_SCAN_TASK: usize = 1 << 16;
/// More counters than this overflow the first-level cache.
pub const MOST_DIGIT_BITS: u32 = 12;
/// With this many bits more than it takes to number the elements, one in 64 shares its prefix.
pub const SPARE_DIGIT_BITS: u32 = 6;
/// For fewer elements a sample would be a noticeable part of the sort.
pub const SHORTEST_SAMPLED_RADIX: usize = 2048;
/// The counters of a spread take half of a first-level cache.
pub const SPREAD_BIN_BITS: u32 = 12;
/// Smaller buckets spend too much of their time on their counters.
pub const SHORTEST_SPREAD_BUCKET: usize = 1024;
/// A shorter stripe does not pay for its counters.
pub const SHORTEST_SPREAD_STRIPE: usize = 4 << SPREAD_BIN_BITS;

// Vector sorts

/// Less than this is sorted before a sleeping thread can join in.
pub const MOST_VECTOR_BYTES_ALONE: usize = 256 << 10;
/// The same for few values, which take a quarter of the time.
pub const MOST_VECTOR_BYTES_OF_FEW_VALUES_ALONE: usize = 1 << 20;
/// Once threads are awake, a task this small still pays for its fork.
pub const LEAST_BYTES_PER_VECTOR_TASK: usize = 32 << 10;
/// Less than this is partitioned before a sleeping thread can join in.
pub const LEAST_BYTES_PER_VECTOR_STRIPE: usize = 1 << 20;
/// From here a better pivot saves more than its larger sample costs.
pub const LEAST_VECTORS_FOR_NINTHER: usize = 128;
/// A test for equal words compares this many without a branch between them, so that it vectorises.
pub const ALL_EQUAL_STRIDE: usize = 64;

// Searches

/// Enough calls for every thread if they are dear, and to hide the cost of a loop if they are cheap.
pub const FIRST_STAGE: usize = 1024;
/// Each stage ends this many times as far in as the one before.
pub const STAGE_GROWTH: usize = 4;

// Choosing among a job's copies

/// A job's first slices meet cold caches and page faults, and many jobs have no more.
pub const WARM_UP_SLICES: u32 = 8;
/// A job that has not run for about this long has too little to gain from a trial.
pub const FIRST_TRIAL_AFTER: Time = Time::from_micros(100);
/// Each copy in a trial runs for this long, which dwarfs the fetching of its code.
pub const HALF_A_TRIAL: Time = Time::from_micros(5);
/// What a trial costs however it ends: the clock, a lock, and code that was cold.
pub const TRIAL_COST: Time = Time::from_micros(1);
/// Times this short are mostly the clock's own, and count for little.
pub const TIMING_NOISE: Time = Time::from_nanos(100);
/// A settled job runs for this many times what a trial lost, before the next.
pub const PATIENCE: f32 = 256.0;
/// A new job's patience grows by this much with each trial, so that it settles early.
pub const PATIENCE_PER_TRIAL: f32 = 8.0;
/// Trials are at least this many halves apart, so that a winner meets other data.
pub const LEAST_TRIAL_GAP: f32 = 16.0;
/// Evidence is the logarithm of a speed-up, less this: to be as fast is no reason to change.
pub const EVIDENCE_MARGIN: f32 = 0.005;
/// One trial gives less than 1, so this takes three that all go the challenger's way.
pub const ENOUGH_EVIDENCE: f32 = 2.0;
/// Losses are remembered so far, so that a short stretch of unusual data changes nothing.
pub const LEAST_EVIDENCE: f32 = -4.0;
/// A loss of more than this many times is taken for an interruption.
pub const WORST_SLOWDOWN: f32 = 32.0;
/// This many jobs can be tuned with no allocation, if their hashes differ. A power of two.
pub const ROOT_TUNERS: usize = 128;

// Forks

/// A thread earns one offer in this time, which makes their cost a few percent.
pub const OFFER_PERIOD: Time = Time::from_micros(4);
/// It saves up for this many: every level of a balanced recursion, from the root to a leaf.
pub const SAVED_OFFERS: u64 = 32;
/// About what a steal costs both threads. A side that ends sooner is better left to its owner.
pub const OFFER_RIPENING: Time = Time::from_nanos(500);

// Shutting down

/// No job signals that it was the last, since every job would have to write to one count. The
/// counts are polled instead, at first this often.
pub const FIRST_POLL: Duration = Duration::from_micros(20);
/// The interval doubles up to this, which costs no CPU that could be measured.
pub const LONGEST_POLL: Duration = Duration::from_millis(2);

// Memory

/// Large enough that the system allocator maps a slab by itself, and so can unmap it.
pub const SLAB_BYTES: usize = 256 << 10;
/// Which sizes a frame needs depends on timing, so each common class starts with a slab. Were it
/// made on first use, a program could meet that first use long after it seemed warm.
pub const STARTING_SLAB_BYTES: usize = 64 << 10;
/// How much memory in wholly free slabs is kept for the next frame. More than this is a spike, and
/// then all of it goes back, so that what one class no longer needs cannot keep another from warming.
pub const KEPT_BYTES: usize = 16 << 20;
/// How much of each class a thread keeps: it then takes a lock once in a hundred jobs or so.
pub const THREAD_CACHE_BYTES: usize = 32 << 10;
/// How many blocks ahead to prefetch: a line takes about this many small jobs to arrive.
pub const PREFETCH_DISTANCE: usize = 12;
/// Records that are at most this many bytes apart were most likely made one after the other.
pub const NEIGHBOURING_RECORDS: usize = 512;

// The recorder

/// A trace is saved in pieces of this many bytes, which dwarf the cost of a system call.
pub const WRITTEN_AT_ONCE: usize = 256 << 10;
/// How many jobs a thread remembers having waited for. A loop seldom reads more containers.
pub const REMEMBERED_WAITS: usize = 32;
/// Reading the wait for a CPU takes a few calls to the system for each thread. So it is first read
/// after about 30 ms, and then whenever the run has become half as long again.
pub const FIRST_CPU_READING: u64 = 30_000_000;
/// `current = span("next")` opens one span before it drops the other. An overlap of up to about 10 µs
/// is taken for that.
pub const SPAN_HANDOVER: u64 = 10_000;
