use piecework::prelude::*;

#[job]
fn into_an_argument(kept: &mut Option<&'static u32>, #[temp] temp: &Temp) {
    *kept = Some(temp.alloc(1));
}

#[job]
fn by_result(#[temp] temp: &Temp) -> &'static u32 {
    temp.alloc(1)
}

fn main() {}
