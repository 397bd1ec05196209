//! Small scratch allocations on one thread.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;

use harness::{Suite, Target, Timer};
use mimalloc::MiMalloc;
use piecework::Temp;

const ALLOCATIONS: usize = 1 << 20;

type Value = [u64; 4];

pub fn rows(suite: &Suite) {
    small::<1>(suite, "allocate 32 bytes, released one by one");
    small::<64>(suite, "allocate 32 bytes, released 64 at a time");
}

/// Each side makes `GROUP` allocations and then releases them, in the way that suits it best.
fn small<const GROUP: usize>(suite: &Suite, name: &str) {
    let Some(row) = suite.row(name) else { return };
    let mut bump_scope: bump_scope::Bump = bump_scope::Bump::with_size(1 << 20);
    let mut bumpalo = bumpalo::Bump::with_capacity(1 << 20);
    row.per(ALLOCATIONS, "allocation")
        .budget(7, 1.5)
        .target(Target::within(1.1, "bump-scope"))
        .ours(|timer| {
            Temp::with(|temp| {
                repeat::<GROUP>(timer, || {
                    temp.scope(|temp| (0..GROUP).map(|i| read(temp.alloc(value(i)))).sum())
                });
            });
        })
        .peer("bump-scope", |timer| {
            repeat::<GROUP>(timer, || {
                bump_scope.scoped(|bump| (0..GROUP).map(|i| read(&bump.alloc(value(i)))).sum())
            });
        })
        .peer("bumpalo", |timer| {
            repeat::<GROUP>(timer, || {
                bumpalo.reset();
                (0..GROUP).map(|i| read(bumpalo.alloc(value(i)))).sum()
            });
        })
        .peer("mimalloc", |timer| repeat::<GROUP>(timer, || on_heap::<GROUP>(&MiMalloc)))
        .peer("system allocator", |timer| repeat::<GROUP>(timer, || on_heap::<GROUP>(&System)))
        .run();
}

fn value(i: usize) -> Value {
    [i as u64 + 1, 0, 0, 0]
}

#[inline(always)]
fn read(value: &Value) -> u64 {
    black_box(value)[0]
}

fn repeat<const GROUP: usize>(timer: &mut Timer, mut group: impl FnMut() -> u64) {
    let total: u64 = timer.time(|| (0..ALLOCATIONS / GROUP).map(|_| group()).sum());
    assert_eq!(total, (ALLOCATIONS * (GROUP + 1) / 2) as u64);
}

/// What `Box` does, with an allocator that need not be the global one.
#[allow(unsafe_code)]
fn on_heap<const GROUP: usize>(allocator: &impl GlobalAlloc) -> u64 {
    let layout = Layout::new::<Value>();
    let mut sum = 0;
    let boxes: [*mut u8; GROUP] = std::array::from_fn(|i| {
        // SAFETY: the layout is not empty, and the pointer is checked before it is used.
        unsafe {
            let place = allocator.alloc(layout).cast::<Value>();
            assert!(!place.is_null());
            place.write(value(i));
            sum += read(&*place);
            place.cast()
        }
    });
    for place in boxes {
        // SAFETY: it came from this allocator with this layout, and is freed once.
        unsafe { allocator.dealloc(place, layout) };
    }
    sum
}
