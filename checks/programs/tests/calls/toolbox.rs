//! CPU levels, Temp memory and sorts.

use piecework::prelude::*;
use piecework::sort::{self, sort, sort_by, sort_by_key, sort_unstable, sort_unstable_by};

#[test]
fn the_cpu_level() {
    let name = piecework::cpu::Level::current().to_string();
    assert!(["baseline", "x86-64-v3", "x86-64-v4"].contains(&name.as_str()));
}

#[test]
fn temp_memory() {
    Temp::with(|temp| {
        let (mut vec, mut heap, mut map) = (temp.vec(), temp.heap(), temp.map());
        temp.scope(|temp| vec.push(temp.alloc(7).to_string()));
        heap.push(temp.alloc_slice_fill(3, 0_u8).len());
        map.insert(vec.pop(), heap.pop());
        assert_eq!(map.get(&Some("7".to_owned())), Some(&Some(3)));
    });
}

#[test]
fn sorts() {
    #[derive(Clone, Copy)]
    struct Keyed {
        key: f32,
    }

    let mut data = Tracked::new(vec![2_i32, 3, 1]);
    sort(&mut data).schedule();
    sort_by(&mut data, |a, b| a.cmp(b)).schedule();
    sort_by_key(&mut data, |x| -x).schedule();
    sort_unstable(&mut data).schedule();
    sort_unstable_by(&mut data, |a, b| b.cmp(a)).schedule();
    sort::radix_sort(&mut data).schedule();
    assert_eq!(*data.get(), [1, 2, 3]);

    let mut data = Tracked::new(vec![Keyed { key: 1.0 }, Keyed { key: -1.0 }]);
    sort::radix_sort_by_key(&mut data, |x| x.key).schedule();
    assert_eq!(data.get()[0].key, -1.0);
}
