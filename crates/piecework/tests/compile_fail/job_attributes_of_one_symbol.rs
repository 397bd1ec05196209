use piecework::prelude::*;

#[job]
#[target_feature(enable = "avx2")]
fn wide() {}

#[track_caller]
#[job]
fn tracked() {}

#[job]
#[unsafe(no_mangle)]
fn exported() {}

fn main() {
    wide().run();
    tracked().run();
    exported().run();
}
