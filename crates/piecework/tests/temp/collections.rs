//! Each collection against its counterpart in std.

use std::collections::{BinaryHeap, HashMap};
use std::io::Write;
use std::mem::replace;
use std::rc::Rc;

use fastrand::Rng;
use piecework::Temp;
use piecework::temp::map::Entry;

use crate::alone;

/// Does the same to both collections, and checks that they answer alike.
macro_rules! on_both {
    ($ours:ident, $std:ident, |$it:ident| $action:expr) => {{
        let expected = {
            let $it = &mut $std;
            $action
        };
        let $it = &mut $ours;
        let actual = $action;
        assert_eq!(actual, expected);
    }};
}

#[test]
#[allow(clippy::let_unit_value, clippy::unit_cmp, reason = "some actions answer with `()`")]
fn a_vec_behaves_as_std_does() {
    let _alone = alone();
    Temp::with(|temp| {
        let (mut ours, mut std, mut rng) = (temp.vec(), Vec::new(), Rng::with_seed(1));
        for _ in 0..5000 {
            let (x, at) = (rng.u32(..20), rng.usize(..=std.len()));
            match rng.u8(..15) {
                0 => on_both!(ours, std, |v| v.push(x)),
                1 => on_both!(ours, std, |v| v.pop()),
                2 => on_both!(ours, std, |v| v.insert(at, x)),
                3 if at < std.len() => on_both!(ours, std, |v| v.remove(at)),
                4 if at < std.len() => on_both!(ours, std, |v| v.swap_remove(at)),
                5 => on_both!(ours, std, |v| v.drain(at / 2..at).rev().collect::<Vec<_>>()),
                6 => on_both!(ours, std, |v| v.retain(|&y| y != x)),
                7 => on_both!(ours, std, |v| v.sort()),
                8 => on_both!(ours, std, |v| v.dedup()),
                9 => on_both!(ours, std, |v| v.resize(at + 5, x)),
                10 => on_both!(ours, std, |v| v.split_off(at).to_vec()),
                11 => on_both!(ours, std, |v| v.pop_if(|y| *y > x)),
                12 => on_both!(ours, std, |v| v.extend(&[x, 1, 2])),
                13 => on_both!(ours, std, |v| v.append(&mut v.clone().split_off(at))),
                _ => on_both!(ours, std, |v| v.extend(0..x)),
            }
            assert_eq!(ours, std);
        }
        assert_eq!(format!("{ours:?}"), format!("{std:?}"));
        assert!(ours.into_iter().rev().eq(std.into_iter().rev()));
    });
}

#[test]
#[allow(clippy::let_unit_value, clippy::unit_cmp, reason = "some actions answer with `()`")]
fn a_heap_behaves_as_std_does() {
    let _alone = alone();
    Temp::with(|temp| {
        let (mut ours, mut std, mut rng) = (temp.heap(), BinaryHeap::new(), Rng::with_seed(2));
        for _ in 0..20_000 {
            let x = rng.u32(..500);
            match rng.u8(..100) {
                0 => on_both!(ours, std, |h| h.retain(|y| y % 7 != x % 7)),
                1 => on_both!(ours, std, |h| h.extend(x..x + 20)),
                2..10 => on_both!(ours, std, |h| h.peek_mut().map(|mut top| replace(&mut *top, x))),
                10..55 => on_both!(ours, std, |h| h.push(x)),
                _ => on_both!(ours, std, |h| h.pop()),
            }
            on_both!(ours, std, |h| (h.len(), h.peek().copied()));
        }
        assert_eq!(ours.into_sorted_vec(), std.into_sorted_vec());
    });
}

#[test]
#[allow(clippy::let_unit_value, clippy::unit_cmp, reason = "some actions answer with `()`")]
fn a_map_behaves_as_std_does() {
    let _alone = alone();
    Temp::with(|temp| {
        let (mut ours, mut std, mut rng) = (temp.map(), HashMap::new(), Rng::with_seed(3));
        for _ in 0..5000 {
            let (key, x) = (rng.u32(..300).to_string(), rng.u32(..100));
            match rng.u8(..7) {
                0 => on_both!(ours, std, |m| m.insert(key.clone(), x)),
                1 => on_both!(ours, std, |m| m.remove(key.as_str())),
                2 => on_both!(ours, std, |m| *m.entry(key.clone()).or_default() += x),
                3 => on_both!(ours, std, |m| {
                    *m.entry(key.clone()).and_modify(|y| *y += 1).or_insert(x)
                }),
                4 => on_both!(ours, std, |m| m.retain(|_, y| *y != x)),
                5 => on_both!(ours, std, |m| m.values().sum::<u32>()),
                _ => on_both!(ours, std, |m| m.get(key.as_str()).copied()),
            }
        }
        assert_eq!(ours.clone(), ours);
        assert_eq!(ours.drain().collect::<HashMap<_, _>>(), std);
        assert!(ours.is_empty());
    });
}

#[test]
fn a_map_entry_can_be_matched() {
    let _alone = alone();
    Temp::with(|temp| {
        let mut map = temp.map();
        let Entry::Vacant(place) = map.entry("a") else { panic!("the map is empty") };
        place.insert(1);
        assert_eq!((format!("{map:?}"), map["a"]), (r#"{"a": 1}"#.to_owned(), 1));
        let Entry::Occupied(place) = map.entry("a") else { panic!("it was inserted") };
        assert_eq!(place.remove_entry(), ("a", 1));
    });
}

#[test]
fn two_maps_iterate_in_the_same_order() {
    let _alone = alone();
    let order = || {
        Temp::with(|temp| {
            let mut map = temp.map();
            map.extend((0..100).map(|key| (key, ())));
            map.into_keys().collect::<Vec<u32>>()
        })
    };
    assert_eq!(std::thread::spawn(order).join().unwrap(), order());
}

#[test]
fn destructors_run() {
    let _alone = alone();
    let token = Rc::new(());
    Temp::with(|temp| {
        let (mut list, mut heap, mut map) = (temp.vec(), temp.heap(), temp.map());
        for key in 0..100 {
            list.push(token.clone());
            heap.push(token.clone());
            map.insert(key, token.clone());
        }
        assert_eq!(Rc::strong_count(&token), 301);
        list.clone().into_iter().next();
        map.clone().into_iter().next();
    });
    assert_eq!(Rc::strong_count(&token), 1);
}

#[test]
fn bytes_can_be_written_and_kept() {
    let _alone = alone();
    Temp::with(|temp| {
        let mut text = temp.vec();
        write!(text, "frame {}", 7).unwrap();
        let text = text.leak();
        temp.alloc([0_u8; 64]);
        assert_eq!(text, b"frame 7");
    });
}
