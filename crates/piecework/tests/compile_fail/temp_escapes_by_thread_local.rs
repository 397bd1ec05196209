use std::cell::RefCell;

use piecework::Temp;
use piecework::temp::TempVec;

thread_local! {
    static KEPT: RefCell<Option<TempVec<'static, u8>>> = RefCell::new(None);
}

fn main() {
    Temp::with(|temp| KEPT.set(Some(temp.vec())));
}
