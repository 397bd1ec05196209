use piecework::prelude::*;

#[job]
async fn load(path: String) {
    drop(path);
}

fn main() {
    load(String::new()).schedule();
}
