use piecework::Temp;

fn on_another_thread(_: impl Send) {}

fn main() {
    Temp::with(|temp| on_another_thread(temp));
}
