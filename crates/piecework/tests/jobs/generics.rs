//! Generic jobs, which need no bounds for the job system's sake.

use std::any::Any;
use std::fmt::{Display, Write};
use std::ops::AddAssign;

use piecework::Gather;
use piecework::prelude::*;

use crate::support::in_every_pool;

#[job]
pub(crate) fn accumulate<T, const TIMES: usize>(#[each] x: &mut T, step: T)
where
    T: AddAssign,
{
    for _ in 0..TIMES {
        *x += step;
    }
}

#[job]
fn reset<T: Default>(x: &mut T) {
    *x = T::default();
}

#[job]
fn two_stages<T: AddAssign + Copy>(data: &mut [T], step: T) {
    accumulate::<T, 1>(data, step).run();
    accumulate::<T, 2>(data, step).run();
}

fn helper<T>(data: &mut Tracked<Vec<T>>, step: T) -> impl Job<'static, Output = ()> + '_
where
    T: AddAssign + Copy + Send + 'static,
{
    two_stages(data, step)
}

#[test]
fn type_and_const_parameters_reach_nested_jobs() {
    in_every_pool(|| {
        let mut data = Tracked::new(vec![0.5; 3000]);
        helper(&mut data, 1.0).schedule();
        assert_eq!(*data.get(), vec![3.5; 3000]);
        reset::<Vec<f64>>(&mut data).schedule();
        assert!(data.get().is_empty());
    });
}

#[test]
fn lifetimes_may_be_named_or_elided() {
    #[job]
    fn longer<'a>(a: &'a str, b: &'a str) -> &'a str {
        if a.len() >= b.len() { a } else { b }
    }
    #[job]
    fn lent<'a, T: Copy + 'a>(#[each] to: &'a mut T, #[each] from: &'a T) {
        *to = *from;
    }
    #[job]
    fn words<'text>(#[each] line: &&'text str, #[gather] out: &mut Vec<&'text str>) {
        out.extend(line.split(' '));
    }
    #[job]
    fn nested<T: Display>(
        a: &[&T; 1],
        b: &[&T; 1],
        chars: std::str::Chars<'_>,
        tag: &'static str,
    ) -> String {
        format!("{}{}{}{tag}", a[0], b[0], chars.as_str())
    }

    in_every_pool(|| {
        let text = String::from("a bc");
        assert_eq!(longer(&text[..1], &text[2..]).run(), "bc");
        let mut copy = Tracked::new([0; 2]);
        lent(&mut copy, &Tracked::new([4, 5])).schedule();
        assert_eq!(*copy.get(), [4, 5]);
        let mut found = Vec::new();
        words(&[&*text, "d"], &mut found).run();
        assert_eq!(found, ["a", "bc", "d"]);
        assert_eq!(nested::<i32>(&[&1], &[&2], text.chars(), "!").run(), "12a bc!");
    });
}

#[test]
fn functions_and_trait_objects_can_be_parameters() {
    #[job]
    fn apply(#[each] x: &mut u32, first: impl Fn(u32) -> u32, second: fn(&u32) -> u32) {
        *x = second(&first(*x));
    }
    #[job]
    fn call(f: &(dyn Fn(&str) -> usize + Send + Sync), g: &(impl Display + ?Sized)) -> usize {
        f(&g.to_string())
    }
    #[job]
    fn collect<G: Gather + Extend<usize>>(#[each] i: usize, #[gather] out: &mut G) {
        out.extend([i]);
    }

    in_every_pool(|| {
        let mut data = Tracked::new(vec![1, 2]);
        apply(&mut data, |x| x + 1, |x| x * 10).schedule();
        assert_eq!(*data.get(), [20, 30]);
        let f = Tracked::new(Box::new(str::len) as Box<dyn Fn(&str) -> usize + Send + Sync>);
        assert_eq!(*call(&f, std::sync::Arc::new(1234)).schedule_value().get(), 4);
        let mut list = Tracked::new(Vec::<usize>::new());
        collect(0..3, &mut list).schedule();
        assert_eq!(*list.get(), [0, 1, 2]);
    });
}

#[test]
fn jobs_can_recurse_and_be_declared_by_macros() {
    #[job(levels = "baseline", crate = piecework)]
    fn fibonacci(n: u32) -> u32 {
        if n < 2 {
            return n;
        }
        let (a, b) = (fibonacci(n - 1).schedule_value(), fibonacci(n - 2).schedule_value());
        a.get() + b.get()
    }
    macro_rules! declare {
        ($name:ident, $x:ident: $type:ty, $body:block) => {
            #[job]
            fn $name(#[each] $x: $type) $body
        };
    }
    declare!(double, x: &mut u32, { *x *= 2 });

    in_every_pool(|| {
        let mut data = [fibonacci(12).run()];
        double(&mut data).run();
        assert_eq!(data, [288]);
    });
}

/// Only a release build has several levels, whose results would differ in type.
#[test]
fn a_result_can_be_opaque() {
    #[job]
    fn scaler(weights: &[u32]) -> Option<impl Fn(u32) -> u32 + Send + Sync + 'static> {
        let first = *weights.first()?;
        Some(move |x| x * first)
    }
    #[job]
    fn first_bytes<'a>(count: &usize, text: &'a str) -> impl Iterator<Item = u8> + 'a {
        text.bytes().take(*count)
    }

    in_every_pool(|| {
        let scale = scaler(&Tracked::new(vec![3])).schedule_value();
        assert_eq!(scale.into_inner().map(|scale| scale(2)), Some(6));
        assert!(first_bytes(&2, &String::from("abc")).run().eq(*b"ab"));
    });
}

#[test]
fn a_trait_object_has_the_lifetime_that_it_would_have_in_a_function() {
    #[job]
    fn describe(value: &(dyn Any + Send + Sync), log: Option<&mut (dyn Write + Send)>) {
        if let Some(log) = log {
            write!(log, "{:?}", value.downcast_ref::<u8>()).unwrap();
        }
    }
    #[job]
    fn visit<T: Copy>(values: &[T], visitor: &mut (dyn FnMut(T) + Send)) {
        values.iter().copied().for_each(visitor);
    }

    in_every_pool(|| {
        let value = Tracked::new(Box::new(7_u8) as Box<dyn Any + Send + Sync>);
        let mut log = String::new();
        describe(&value, Some(&mut log as &mut (dyn Write + Send))).run();
        visit(&['!'], (&mut |mark| log.push(mark)) as &mut (dyn FnMut(char) + Send)).run();
        assert_eq!(log, "Some(7)!");
    });
}

#[test]
fn a_reference_that_a_trait_object_may_keep_is_passed_as_a_value() {
    #[job]
    fn enlist<'a>(list: &mut Vec<Box<dyn Display + Send + 'a>>, word: &'a str) {
        list.push(Box::new(word));
    }
    #[job]
    fn show<'a>(value: &'a (dyn Display + Send + Sync + 'a), unit: &'a str) -> String {
        format!("{value}{unit}")
    }

    in_every_pool(|| {
        let (word, mut list) = (String::from("kept"), Vec::new());
        enlist(&mut list, &word).run();
        assert_eq!(list[0].to_string(), "kept");
        // An object that is lent itself keeps nothing, so these are still tracked arguments.
        let value = Tracked::new(Box::new(3) as Box<dyn Display + Send + Sync>);
        assert_eq!(*show(&value, &Tracked::new(String::from("m"))).schedule_value().get(), "3m");
    });
}

#[test]
fn a_declarative_macro_can_supply_a_trait_object_with_several_bounds() {
    macro_rules! declare {
        ($sink:ty, $value:ty) => {
            #[job]
            fn write_all(sink: Option<&mut $sink>, first: &$value, rest: Vec<&$value>) {
                let sink = sink.unwrap();
                std::iter::once(first).chain(rest).for_each(|x| write!(sink, "{x}").unwrap());
            }
        };
    }
    declare!(dyn std::fmt::Write + Send, dyn Display + Sync);

    let mut text = String::new();
    let sink: &mut (dyn std::fmt::Write + Send) = &mut text;
    write_all(Some(sink), &1 as &(dyn Display + Sync), vec![&2, &'3']).run();
    assert_eq!(text, "123");
}
