fn main() {
    let mut kept = None;
    piecework::scope(|scope| kept = Some(scope));
}
