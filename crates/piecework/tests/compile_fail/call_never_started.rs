#![deny(unused_must_use)]

use piecework::prelude::*;

#[job]
fn greet() {}

fn main() {
    greet();
}
