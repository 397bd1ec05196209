use piecework::prelude::*;

fn main() {
    let data = Tracked::new(vec![1]);
    let mut kept = None;
    job_with(&data, |data| kept = Some(data)).run();
}
