use piecework::prelude::*;

fn main() {
    Tracked::new(std::cell::Cell::new(0));
}
