use piecework::prelude::*;

#[job]
fn serve() -> ! {
    loop {}
}

fn main() {
    serve().run();
}
