use piecework::Temp;

fn main() {
    let _ = Temp::with(|temp| temp.vec::<u8>().into_iter());
    let _ = Temp::with(|temp| temp.heap::<u8>().into_iter());
    let _ = Temp::with(|temp| temp.map::<u8, u8>().into_iter());
    let _ = Temp::with(|temp| temp.map::<u8, u8>().into_keys());
    let _ = Temp::with(|temp| temp.map::<u8, u8>().into_values());
}
