//! The three shapes of loop, each as a plain loop, on rayon, and through Piecework's interfaces.
//!
//! All sides of a case work on the same memory. Before they are timed, each must give what the plain
//! loop gives from the same start.

use std::cell::RefCell;
use std::hint::black_box;

use fastrand::Rng;
use piecework::Gather;
use piecework::prelude::*;
use rayon::prelude::*;

use crate::score::{Call, Case, Grain, Score};

pub trait Data: Send + Sync + 'static {}

impl<T: Send + Sync + 'static> Data for T {}

type Make<T> = fn(&mut Rng) -> T;
type Agree<T> = fn(&T, &T) -> bool;

pub fn random<T>(len: usize, make: impl Fn(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|_| make(&mut rng)).collect()
}

fn check_and_run<S: Clone>(
    case: Case<'_>,
    (state, agree): (&RefCell<Tracked<S>>, Agree<S>),
    plain: Call<'_>,
    rayon: &dyn Fn(Grain),
    interfaces: &[(&'static str, Call<'_>)],
) {
    let start = state.borrow().get().clone();
    let result_of = |call: Call<'_>| {
        call();
        std::mem::replace(state.borrow_mut().get_mut(), start.clone())
    };
    let expected = result_of(plain);
    for grain in [Grain::MinLen(1), Grain::Chunks(7)] {
        assert!(agree(&result_of(&|| rayon(grain)), &expected), "rayon's result differs");
    }
    for (interface, call) in interfaces {
        assert!(agree(&result_of(call), &expected), "the result of {interface} differs");
    }
    case.run(plain, rayon, interfaces);
}

#[job]
fn each_element<O, I, E, F: Fn(&mut O, &I, &E) + Copy>(
    #[each] output: &mut O,
    #[each] input: &I,
    shared: &E,
    call: F,
) {
    call(output, input, shared);
}

#[job]
fn batch_of_elements<O, I, E, F: Fn(&mut O, &I, &E) + Copy>(
    #[batch] outputs: &mut [O],
    #[batch] inputs: &[I],
    shared: &E,
    call: F,
) {
    outputs.iter_mut().zip(inputs).for_each(|(output, input)| call(output, input, shared));
}

/// A loop that updates each output from its input, and from something that all calls share.
pub fn elements<O: Data + Clone + PartialEq, I: Data, E: Data>(
    score: &Score<'_>,
    name: &str,
    (output, input, shared): (Make<O>, Make<I>, E),
    call: impl Fn(&mut O, &I, &E) + Data + Copy,
) {
    let shared = Tracked::new(shared);
    for case in score.cases(name) {
        let state = RefCell::new(Tracked::new(random(case.len, output)));
        // One more, for another seed than the outputs'.
        let mut inputs = random(case.len + 1, input);
        inputs.pop();
        let tracked = Tracked::new(inputs);
        let (inputs, plain_shared) = (&tracked.get()[..], shared.get());
        let outputs = || state.borrow_mut();
        let apply = move |(output, input): (&mut O, &I)| call(output, input, plain_shared);
        let as_job =
            |outputs: &mut Tracked<Vec<O>>| each_element(outputs, &tracked, &shared, call).run();
        check_and_run(
            case,
            (&state, PartialEq::eq),
            &|| plain_elements(outputs().get_mut(), inputs, plain_shared, call),
            &|grain| match (grain, outputs().get_mut()) {
                (Grain::MinLen(len), outputs) => {
                    outputs.par_iter_mut().zip(inputs).with_min_len(len).for_each(apply);
                }
                (Grain::Chunks(len), outputs) => {
                    let chunks = outputs.par_chunks_mut(len).zip(inputs.par_chunks(len));
                    chunks.for_each(|(to, from)| plain_elements(to, from, plain_shared, call));
                }
            },
            &[
                ("job", &|| as_job(&mut outputs())),
                ("job, plain", &|| {
                    each_element(outputs().get_mut(), inputs, plain_shared, call).run();
                }),
                ("job, scheduled", &|| {
                    each_element(&mut *outputs(), &tracked, &shared, call).schedule().complete();
                }),
                ("batch", &|| batch_of_elements(&mut *outputs(), &tracked, &shared, call).run()),
                ("closure", &|| for_each((&mut *outputs(), &tracked), apply).run()),
                ("closure, plain", &|| for_each((outputs().get_mut(), inputs), apply).run()),
            ],
        );
    }
}

/// A function of its own, so that LLVM knows that its slices do not overlap.
#[inline(never)]
fn plain_elements<O, I, E>(
    outputs: &mut [O],
    inputs: &[I],
    shared: &E,
    call: impl Fn(&mut O, &I, &E),
) {
    outputs.iter_mut().zip(inputs).for_each(|(output, input)| call(output, input, shared));
}

#[job]
fn each_row<O, I, F: Fn(usize, &mut [O], &[I]) + Copy>(
    #[each] k: usize,
    #[each] row: &mut [O],
    input: &[I],
    call: F,
) {
    call(k, row, input);
}

/// A loop that fills each row from all of an input of the same size. No side knows the rows' length,
/// which `row_len` gives for the number of elements, before it runs.
pub fn rows<O: Data + Clone + Default + PartialEq, I: Data>(
    score: &Score<'_>,
    name: &str,
    (row_len, input): (fn(usize) -> usize, Make<I>),
    call: impl Fn(usize, &mut [O], &[I]) + Data + Copy,
) {
    for case in score.cases(name) {
        let width = black_box(row_len(case.len));
        let len = case.len.next_multiple_of(width);
        let state = RefCell::new(Tracked::new(vec![O::default(); len]));
        let tracked = Tracked::new(random(len, input));
        let (input, outputs) = (&tracked.get()[..], || state.borrow_mut());
        let apply = move |(k, row): (usize, &mut [O])| call(k, row, input);
        check_and_run(
            case,
            (&state, PartialEq::eq),
            &|| plain_rows(0, outputs().get_mut(), width, input, call),
            &|grain| match (grain, outputs().get_mut()) {
                (Grain::MinLen(len), outputs) => {
                    let rows = outputs.par_chunks_exact_mut(width).enumerate();
                    rows.with_min_len(len.div_ceil(width)).for_each(apply);
                }
                (Grain::Chunks(len), outputs) => {
                    let rows = len.div_ceil(width);
                    let chunks = outputs.par_chunks_mut(rows * width).enumerate();
                    chunks.for_each(|(k, chunk)| plain_rows(k * rows, chunk, width, input, call));
                }
            },
            &[
                ("job", &|| each_row(.., outputs().chunks_mut(width), &tracked, call).run()),
                ("job, plain", &|| {
                    each_row(.., outputs().get_mut().chunks_mut(width), input, call).run();
                }),
                ("job, scheduled", &|| {
                    each_row(.., outputs().chunks_mut(width), &tracked, call).schedule().complete();
                }),
                ("closure", &|| for_each((.., outputs().chunks_mut(width)), apply).run()),
                ("closure, plain", &|| {
                    for_each((.., outputs().get_mut().chunks_mut(width)), apply).run();
                }),
            ],
        );
    }
}

#[inline(never)]
fn plain_rows<O, I>(
    first: usize,
    outputs: &mut [O],
    width: usize,
    input: &[I],
    call: impl Fn(usize, &mut [O], &[I]),
) {
    outputs.chunks_exact_mut(width).enumerate().for_each(|(k, row)| call(first + k, row, input));
}

#[job]
fn each_gathered<G: Gather, I, F: Fn(&mut G, usize, &I) + Copy>(
    #[each] i: usize,
    #[each] input: &I,
    #[gather] out: &mut G,
    call: F,
) {
    call(out, i, input);
}

/// The data of a gather that starts as its default, and whose results must be equal.
pub fn equal<G: Default + PartialEq, I>(input: Make<I>) -> (G, Agree<G>, Make<I>) {
    (G::default(), G::eq, input)
}

/// Runs a job on inputs and a gather.
type Run<I, G> = fn(&I, &mut G);

/// A loop's body, written out in jobs.
pub struct Jobs<G, I> {
    pub tracked: Run<Tracked<Vec<I>>, Tracked<G>>,
    pub plain: Run<[I], G>,
    pub scheduled: Run<Tracked<Vec<I>>, Tracked<G>>,
    pub batch: Run<Tracked<Vec<I>>, Tracked<G>>,
}

/// Calls [`gathered`]. `#[job]` reads what a body does with its gather, which a closure would hide.
macro_rules! gathering {
    ($score:expr, $name:expr, $data:expr, |$out:ident: $gather:ty, $i:ident, $input:tt: &$ty:ty| $body:block) => {{
        use piecework::prelude::*;

        #[job]
        fn each(#[each] $i: usize, #[each] $input: &$ty, #[gather] $out: &mut $gather) $body

        #[job]
        fn batch(#[batch] at: std::ops::Range<usize>, #[batch] all: &[$ty], #[gather] $out: &mut $gather) {
            at.zip(all).for_each(|($i, $input)| $body);
        }

        let jobs = $crate::shapes::Jobs::<$gather, $ty> {
            tracked: |inputs, out| each(.., inputs, out).run(),
            plain: |inputs, out| each(.., inputs, out).run(),
            scheduled: |inputs, out| each(.., inputs, out).schedule().complete(),
            batch: |inputs, out| batch(.., inputs, out).run(),
        };
        $crate::shapes::gathered($score, $name, $data, jobs, |$out, $i, $input| $body);
    }};
}
pub(crate) use gathering;

/// A loop that builds one value. `agree` says whether two results are the same but for rounding.
pub fn gathered<G: Gather + Data + Clone, I: Data>(
    score: &Score<'_>,
    name: &str,
    (empty, agree, input): (G, Agree<G>, Make<I>),
    jobs: Jobs<G, I>,
    call: impl Fn(&mut G, usize, &I) + Data + Copy,
) {
    for case in score.cases(name) {
        let (state, tracked) = (RefCell::new(Tracked::new(empty.empty())), random(case.len, input));
        let tracked = Tracked::new(tracked);
        let (inputs, out) = (&tracked.get()[..], || state.borrow_mut());
        let rayon = |grain| {
            let mut parts: Vec<G> = match grain {
                Grain::MinLen(len) => {
                    let calls = inputs.par_iter().enumerate().with_min_len(len);
                    let add = |mut part, (i, input)| {
                        call(&mut part, i, input);
                        part
                    };
                    calls.fold(|| empty.empty(), add).collect()
                }
                Grain::Chunks(len) => {
                    let add = |mut part, (k, chunk)| {
                        plain_gathered(k * len, &mut part, chunk, call);
                        part
                    };
                    inputs.par_chunks(len).enumerate().fold(|| empty.empty(), add).collect()
                }
            };
            refill(out().get_mut(), |whole| parts.iter_mut().for_each(|part| whole.merge(part)));
        };
        check_and_run(
            case,
            (&state, agree),
            &|| refill(out().get_mut(), |whole| plain_gathered(0, whole, inputs, call)),
            &rayon,
            &[
                ("job", &|| (jobs.tracked)(&tracked, &mut out())),
                ("job, plain", &|| (jobs.plain)(inputs, out().get_mut())),
                ("job, scheduled", &|| (jobs.scheduled)(&tracked, &mut out())),
                ("batch", &|| (jobs.batch)(&tracked, &mut out())),
                ("job, by a function", &|| {
                    each_gathered::<G, _, _>(.., &tracked, &mut *out(), call).run();
                }),
            ],
        );
    }
}

fn refill<G: Gather>(whole: &mut G, fill: impl FnOnce(&mut G)) {
    whole.reset();
    fill(whole);
    whole.finish();
}

#[inline(never)]
fn plain_gathered<G, I>(first: usize, out: &mut G, inputs: &[I], call: impl Fn(&mut G, usize, &I)) {
    inputs.iter().enumerate().for_each(|(i, input)| call(out, first + i, input));
}
