//! Timing one loop through all its interfaces, and summing up all the loops.

use std::cell::RefCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use harness::{Row, Suite, Target, Timer};
use piecework::Pool;

const SIZES: [(usize, &str); 3] = [(100, "100"), (10_000, "10k"), (1_000_000, "1M")];
/// A sample makes calls for this long to wake the pool, and then for as long again.
const SAMPLE_TIME: Duration = Duration::from_millis(1);
/// The ways of cutting a loop up for rayon, of which the best counts.
const GRAINS: [Grain; 3] = [Grain::MinLen(1), Grain::MinLen(4096), Grain::Chunks(1024)];

const LEAST_OVER_PLAIN: f64 = 0.9;
const SLACK_NANOS: f64 = 50.0;
const LEAST_OVER_RAYON: f64 = 0.95;

/// One way of running a loop once.
pub type Call<'a> = &'a dyn Fn();

/// In elements.
#[derive(Clone, Copy, Debug)]
pub enum Grain {
    /// A parallel iterator over the calls, with this `with_min_len`.
    MinLen(usize),
    /// A parallel iterator over chunks, each of which is given to the plain loop.
    Chunks(usize),
}

/// How one interface did on one loop of one size.
struct Outcome {
    row: String,
    size: &'static str,
    interface: &'static str,
    /// On one thread.
    over_plain: f64,
    is_near_plain: bool,
    /// On all threads.
    over_rayon: f64,
}

pub struct Score<'a> {
    suite: &'a Suite,
    one_thread: Pool,
    outcomes: RefCell<Vec<Outcome>>,
}

/// A row that is to be measured.
pub struct Case<'a> {
    score: &'a Score<'a>,
    row: Row<'a>,
    name: String,
    size: &'static str,
    pub len: usize,
}

impl<'a> Score<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        let one_thread = Pool::builder().workers(0).build().expect("it starts no thread");
        Self { suite, one_thread, outcomes: RefCell::default() }
    }

    /// The sizes of a loop that the command line asks for.
    pub fn cases(&'a self, name: &'a str) -> impl Iterator<Item = Case<'a>> {
        SIZES.into_iter().filter_map(move |(len, size)| {
            let name = format!("{name} ({size})");
            Some(Case { score: self, row: self.suite.row(&name)?, name, size, len })
        })
    }

    pub fn summarize(&self) {
        let outcomes = self.outcomes.borrow();
        for (_, size) in SIZES {
            let all = || outcomes.iter().filter(|outcome| outcome.size == size);
            let worst = |ratio: fn(&Outcome) -> f64| {
                let worst = all().min_by(|a, b| ratio(a).total_cmp(&ratio(b)))?;
                Some(format!("{:.2}×: {}, {}", ratio(worst), worst.row, worst.interface))
            };
            let (Some(beside_plain), Some(beside_rayon)) =
                (worst(|outcome| outcome.over_plain), worst(|outcome| outcome.over_rayon))
            else {
                continue;
            };
            let count = all().count();
            let mean = |ratio: fn(&Outcome) -> f64| {
                (all().map(|outcome| ratio(outcome).ln()).sum::<f64>() / count as f64).exp()
            };
            let note = format!(
                "At {size} elements, {count} pairs of loop and interface. On one thread, the \
                 geometric mean is {:.2}× the plain loop, and {} are under {LEAST_OVER_PLAIN}× by \
                 more than {SLACK_NANOS} ns (worst {beside_plain}). On all threads it is {:.2}× \
                 rayon, and {} are under {LEAST_OVER_RAYON}× (worst {beside_rayon}).",
                mean(|outcome| outcome.over_plain),
                all().filter(|outcome| !outcome.is_near_plain).count(),
                mean(|outcome| outcome.over_rayon),
                all().filter(|outcome| outcome.over_rayon < LEAST_OVER_RAYON).count(),
            );
            println!("{note}");
            self.suite.note(note);
        }
    }
}

/// What one side has taken per call, in nanoseconds.
#[derive(Default)]
struct Times(RefCell<Vec<f64>>);

impl Times {
    fn sample(&self, timer: &mut Timer, call: Call<'_>) {
        let (warming, mut calls) = (Instant::now(), 0);
        while warming.elapsed() < SAMPLE_TIME {
            call();
            calls += 1;
        }
        let start = Instant::now();
        (0..calls).for_each(|_| black_box(call)());
        let nanos = start.elapsed().as_nanos() as f64 / f64::from(calls);
        self.0.borrow_mut().push(nanos);
        timer.record(nanos);
    }

    fn median(&self) -> Option<f64> {
        let mut times = self.0.borrow_mut();
        times.sort_by(f64::total_cmp);
        times.get(times.len() / 2).copied()
    }
}

impl Case<'_> {
    /// The first of `interfaces` stands for Piecework in the table.
    pub fn run(
        self,
        plain: Call<'_>,
        rayon: &dyn Fn(Grain),
        interfaces: &[(&'static str, Call<'_>)],
    ) {
        let Self { score, row, name, size, .. } = self;
        let (of_plain, of_rayon) = (Times::default(), GRAINS.map(|_| Times::default()));
        let of_ours = Vec::from_iter(interfaces.iter().map(|_| <[Times; 2]>::default()));

        let mut row = row
            .budget(5, 0.0)
            .target(Target::times_best_peer(LEAST_OVER_RAYON))
            .reference("plain loop", |timer| of_plain.sample(timer, plain));
        for (grain, times) in GRAINS.into_iter().zip(&of_rayon) {
            let sample = move |timer: &mut Timer| times.sample(timer, &|| rayon(grain));
            row = row.peer(&format!("rayon, {grain:?}"), sample);
        }
        for (k, (&(interface, call), [alone, shared])) in
            interfaces.iter().zip(&of_ours).enumerate()
        {
            let sample = move |timer: &mut Timer| shared.sample(timer, call);
            row = if k == 0 { row.ours(sample) } else { row.reference(interface, sample) };
            row = row.reference(&format!("{interface}, one thread"), move |timer| {
                score.one_thread.enter(|| alone.sample(timer, call));
            });
        }
        row.run();

        let rayon = of_rayon.iter().filter_map(Times::median).reduce(f64::min);
        let outcomes = interfaces.iter().zip(&of_ours).filter_map(|(&(interface, _), times)| {
            let (plain, alone) = (of_plain.median()?, times[0].median()?);
            Some(Outcome {
                row: name.clone(),
                size,
                interface,
                over_plain: plain / alone,
                is_near_plain: alone <= (plain / LEAST_OVER_PLAIN).max(plain + SLACK_NANOS),
                over_rayon: rayon? / times[1].median()?,
            })
        });
        score.outcomes.borrow_mut().extend(outcomes);
    }
}
