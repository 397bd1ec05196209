use piecework::prelude::*;

fn shorten<'a>(names: Tracked<&'static str>) -> Tracked<&'a str> {
    names
}

fn main() {}
