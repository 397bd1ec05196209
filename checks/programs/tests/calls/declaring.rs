//! Each kind of parameter, with each kind of argument.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::Vec3;
use piecework::gather::Sum;
use piecework::prelude::*;

#[test]
fn a_first_program() {
    #[job]
    fn integrate(#[each] pos: &mut Vec3, #[each] vel: &Vec3, dt: f32) {
        *pos += *vel * dt;
    }

    #[job]
    fn find_escaped(
        #[each] i: usize,
        #[each] pos: &Vec3,
        limit: f32,
        #[gather] out: &mut Vec<usize>,
    ) {
        if pos.length() > limit {
            out.push(i)
        }
    }

    let mut pos = Tracked::new(vec![Vec3::ZERO; 100_000]);
    let vel = Tracked::new(vec![Vec3::X; 100_000]);
    let mut escaped = Tracked::new(Vec::new());
    pos.get_mut()[7].x = 50.0;

    integrate(&mut pos, &vel, 0.016).schedule();
    find_escaped(.., &pos, 50.0, &mut escaped).schedule();
    assert_eq!(format!("{:?}", escaped.get()), "[7]");
}

#[test]
fn whole_values() {
    #[job]
    fn read(x: &u32, text: &str, list: &[u32], owned: String) -> usize {
        *x as usize + text.len() + list.len() + owned.len()
    }

    #[job]
    fn bump(counter: &AtomicU32) {
        counter.fetch_add(1, Relaxed);
    }

    #[job]
    fn combine(out: &mut u32, extra: Option<&u32>, copy: Option<&mut u32>, parts: &[&u32]) {
        *out = parts.iter().copied().chain(extra).sum();
        if let Some(copy) = copy {
            *copy = *out;
        }
    }

    let (one, boxed) = (Tracked::new(1_u32), Tracked::new(Box::new(1_u32)));
    let text = Tracked::new(String::from("ab"));
    let (vec, array) = (Tracked::new(vec![0; 3]), Tracked::new([0; 3]));
    let slice = Tracked::new(vec![0; 3].into_boxed_slice());
    assert_eq!(read(&one, &text, &vec, "c".into()).run(), 7);
    assert_eq!(read(&boxed, &text, &array, "c".into()).run(), 7);
    assert_eq!(*read(Arc::new(1), &text, &slice, "c".into()).schedule_value().get(), 7);
    assert_eq!(read(&1, "ab", vec.slice(1..3), String::new()).run(), 5);

    let mut counter = Tracked::new(AtomicU32::new(0));
    bump(&mut counter).schedule();
    assert_eq!(counter.get().load(Relaxed), 1);

    let (mut out, mut copy) = (Tracked::new(0), Tracked::new(0));
    let parts = [Tracked::new(2), Tracked::new(3)];
    combine(&mut out, Some(&one), Some(&mut copy), piecework::all(parts.iter())).schedule();
    assert_eq!((*out.get(), *copy.get()), (6, 6));
}

#[test]
fn elements_rows_indexes_and_batches() {
    #[job]
    fn number(#[each] i: usize, #[each] x: &mut usize) {
        *x = i;
    }

    #[job]
    fn reverse(#[each] from: &[usize], #[each] to: &mut [usize], #[temp] temp: &Temp) {
        let scratch = temp.alloc_slice_fill(from.len(), 0);
        scratch.copy_from_slice(from);
        scratch.reverse();
        to.copy_from_slice(scratch);
    }

    #[job]
    fn add(#[batch] indexes: Range<usize>, #[batch] from: &[usize], #[batch] to: &mut [usize]) {
        indexes.zip(from).zip(to).for_each(|((i, from), to)| *to += i + from);
    }

    let (mut a, mut b) = (Tracked::new(vec![0; 5]), Tracked::new([0; 5]));
    number(.., &mut a).schedule();
    number(7..9, a.slice_mut(3..5)).schedule();
    reverse(a.chunks(2), b.chunks_mut(2)).schedule();
    assert_eq!(*b.get(), [1, 0, 7, 2, 8]);
    reverse(a.slice(1..5).chunks(4), b.slice_mut(0..4).chunks_mut(4)).schedule();
    add(.., &a, &mut b).schedule();
    assert_eq!(*b.get(), [8, 9, 6, 11, 20]);

    let (mut v, mut w) = (vec![0; 4], vec![0; 4]);
    let borrowed = &mut v;
    number(.., borrowed).run();
    number(1..5, borrowed).run();
    reverse(v.chunks(2), w.chunks_mut(2)).run();
    add(0..4, &v[..], &mut w).run();
    piecework::scope(|scope| add(.., &v, &mut w[..]).schedule_in(scope));
    assert_eq!(w, [4, 7, 14, 17]);
}

#[test]
fn gathers() {
    #[derive(Default)]
    struct Text(String);

    impl piecework::Gather for Text {
        fn empty(&self) -> Self {
            Self::default()
        }

        fn merge(&mut self, later: &mut Self) {
            self.0.extend(later.0.drain(..));
        }

        fn reset(&mut self) {
            self.0.clear();
        }

        fn finish(&mut self) {
            self.0.push('.');
        }
    }

    #[job]
    fn list(#[each] i: usize, #[gather] text: &mut Text, #[gather(append)] sum: &mut Sum<usize>) {
        text.0 += &i.to_string();
        sum.0 += i;
    }

    let (mut text, mut sum) = (Tracked::new(Text("old".into())), Tracked::new(Sum(10)));
    list(1..4, &mut text, &mut sum).schedule();
    assert_eq!((text.get().0.as_str(), sum.get().0), ("123.", 16));
}

#[test]
fn generics_options_and_nesting() {
    use piecework as renamed;

    #[job(levels = "baseline")]
    fn fill<T: Copy>(#[each] x: &mut T, value: T) {
        *x = value;
    }

    #[job(expect_vectorized)]
    fn double(#[each] x: &mut u32) {
        *x *= 2;
    }

    #[job(crate = renamed)]
    fn stages(data: &mut [u32]) -> u32 {
        fill(data, 3).run();
        double(data).run();
        data.iter().sum()
    }

    fn constructor(data: &mut Tracked<Vec<u32>>) -> impl Job<'static, Output = u32> + '_ {
        stages(data)
    }

    assert_eq!(constructor(&mut Tracked::new(vec![0; 2])).run(), 12);
}

#[test]
fn closures() {
    let (a, mut b) = (Tracked::new(2), Tracked::new(3));
    job_with((&a, &mut b), |(a, b)| *b *= *a).schedule();
    assert_eq!(job_with(&b, |b| *b).run(), job(|| 6).run());

    let (mut pos, vel) = (Tracked::new(vec![Vec3::ZERO]), Tracked::new(vec![Vec3::X]));
    for_each((&mut pos, &vel), |(p, v)| *p += *v).schedule();
    for_each(&mut pos, |p| p.y = 2.0).schedule();
    assert_eq!(*pos.get(), [Vec3::new(1.0, 2.0, 0.0)]);
}

#[test]
fn a_job_can_stop_at_avx2() {
    #[job(levels = "x86-64-v3")]
    fn halve(#[each] x: &mut f32) {
        *x /= 2.0;
    }

    let mut values = [3.0];
    halve(&mut values).run();
    assert_eq!(values, [1.5]);
}
