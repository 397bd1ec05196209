//! Runs a body with `lanes` and without, and compares all that can be observed.
#![allow(dead_code, unused_macros)]

use std::cell::RefCell;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Record {
    pub a: u32,
    pub b: u32,
    pub small: u8,
}

thread_local! {
    static EFFECTS: RefCell<Vec<(usize, u32)>> = const { RefCell::new(Vec::new()) };
    static PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// A side effect of the call with this index.
pub fn effect(call: usize, value: u32) -> u32 {
    EFFECTS.with_borrow_mut(|effects| effects.push((call, value)));
    value
}

/// Its destructor is a side effect.
pub struct Noisy(pub usize, pub u32);

impl Noisy {
    pub fn get(&self) -> u32 {
        self.1
    }

    pub fn consume(self) -> u32 {
        self.1
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        effect(self.0, !self.1);
    }
}

/// Neither `Copy` nor with a destructor.
pub struct Stream(pub u32);

impl Stream {
    pub fn draw(&mut self) -> u32 {
        self.0 = mix(self.0, 1);
        self.0
    }
}

#[inline(always)]
pub fn mix(a: u32, b: u32) -> u32 {
    let x = (a ^ b.rotate_left(11)).wrapping_add(0x9e37_79b9).wrapping_mul(0x85eb_ca6b);
    x ^ x >> 15
}

pub type Twin = fn(Range<usize>, &[u32], &mut [Record], u32, &[u32], &mut Vec<u32>);

/// Declares each body as a module with two jobs, and lists them. The six names are the parameters'.
macro_rules! twins {
    (
        ($i:ident, $x:ident, $y:ident, $n:ident, $table:ident, $out:ident)
        $($name:ident $(($($option:tt)*))? $body:block)*
    ) => {
        [$({
            #[piecework::job(lanes, $($($option)*)?)]
            fn laned(
                #[each] $i: usize, #[each] $x: &u32, #[each] $y: &mut Record,
                $n: u32, $table: &[u32], #[gather] $out: &mut Vec<u32>,
            ) $body

            #[piecework::job(levels = "baseline")]
            fn plain(
                #[each] $i: usize, #[each] $x: &u32, #[each] $y: &mut Record,
                $n: u32, $table: &[u32], #[gather] $out: &mut Vec<u32>,
            ) $body

            let laned: Twin = |i, x, y, n, table, out| laned(i, x, y, n, table, out).batch_size(700).run();
            let plain: Twin = |i, x, y, n, table, out| plain(i, x, y, n, table, out).batch_size(700).run();
            (stringify!($name), laned, plain)
        }),*]
    };
}

#[derive(Debug, PartialEq)]
struct Outcome {
    records: Vec<Record>,
    gathered: Vec<u32>,
    /// In the order of their calls.
    effects: Vec<(usize, u32)>,
    /// The line and the message.
    panic: Option<String>,
}

/// Also tells whether the calls' effects were interleaved.
fn outcome(twin: Twin, calls: Range<usize>, n: u32) -> (Outcome, bool) {
    let inputs: Vec<_> = calls.clone().map(|i| mix(i as u32, n) >> (i % 4 * 9)).collect();
    let mut records: Vec<_> = inputs.iter().map(|&x| Record { a: x % 5, b: !x, small: 1 }).collect();
    let (table, mut gathered): (Vec<_>, _) = ((0..11).map(|k| mix(k, 7) % 1000).collect(), Vec::new());
    let run = || twin(calls, &inputs, &mut records, n, &table, &mut gathered);
    let panic = catch_unwind(AssertUnwindSafe(run)).err().and(PANIC.take());
    let mut effects = EFFECTS.take();
    let is_interleaved = !effects.is_sorted_by_key(|effect| effect.0);
    effects.sort_by_key(|effect| effect.0);
    (Outcome { records, gathered, effects, panic }, is_interleaved)
}

/// `Ok(true)` if the calls were seen to run side by side.
fn compare(laned: Twin, plain: Twin) -> Result<bool, String> {
    let mut was_interleaved = false;
    for (calls, n) in [(0..0, 1), (5..6, 2), (3..36, 0), (0..256, 3), (100..1001, 5)] {
        let (found, is_interleaved) = outcome(laned, calls.clone(), n);
        let (expected, _) = outcome(plain, calls.clone(), n);
        was_interleaved |= is_interleaved;
        if expected.panic.is_none() {
            if found != expected {
                return Err(format!("calls {calls:?} differ; the laned panic is {:?}", found.panic));
            }
            continue;
        }
        // Calls run in no set order, so the panic may be any call's, and any call may be cut short.
        let mut is_explained = false;
        for call in calls {
            let (alone, _) = outcome(plain, call..call + 1, n);
            is_explained |= found.panic.is_some() && alone.panic == found.panic;
            let effects: Vec<_> = found.effects.iter().copied().filter(|effect| effect.0 == call).collect();
            if !alone.effects.starts_with(&effects) {
                return Err(format!("call {call} had the effects {effects:?}, not {:?}", alone.effects));
            }
        }
        if !is_explained {
            return Err(format!("{:?} is no call's panic; one is {:?}", found.panic, expected.panic));
        }
    }
    Ok(was_interleaved)
}

/// Exits with a failure if any pair differs, or if one whose name begins with `laned` ran scalar.
pub fn check(twins: &[(&str, Twin, Twin)]) {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| {
        let text = format!("{}: {:?}", panic.location().unwrap().line(), panic.payload_as_str());
        PANIC.with_borrow_mut(|first| _ = first.get_or_insert(text));
    }));
    let mut has_failed = false;
    piecework::Pool::builder().workers(0).build().unwrap().enter(|| {
        for &(name, laned, plain) in twins {
            let problem = match compare(laned, plain) {
                Ok(false) if name.starts_with("laned") => "it did not run in lanes".to_owned(),
                Ok(is_interleaved) => {
                    println!("{name}: {}", if is_interleaved { "interleaved" } else { "in order" });
                    continue;
                }
                Err(problem) => problem,
            };
            eprintln!("{name}: {problem}");
            has_failed = true;
        }
    });
    std::panic::set_hook(usual_hook);
    assert!(!has_failed);
}
