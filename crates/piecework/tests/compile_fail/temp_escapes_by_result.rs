use piecework::Temp;

fn main() {
    let _ = Temp::with(|temp| temp);
    let _ = Temp::with(|temp| temp.alloc(1));
    let _ = Temp::with(|temp| temp.alloc_slice_fill(4, 1));
    let _ = Temp::with(|temp| temp.vec::<u8>());
    let _ = Temp::with(|temp| temp.heap::<u8>());
    let _ = Temp::with(|temp| temp.map::<u8, u8>());
    let _ = Temp::with(|temp| temp.vec::<u8>().leak());
    Temp::with(|temp| {
        let _ = temp.scope(|inner| inner.alloc(1));
    });
}
