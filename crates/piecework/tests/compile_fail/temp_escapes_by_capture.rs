use piecework::Temp;

fn into_a_variable() {
    let mut kept = None;
    Temp::with(|temp| kept = Some(temp.alloc(1)));
}

fn by_swapping_with_an_outer_vec(temp: &Temp) {
    let mut outer = temp.vec::<u8>();
    temp.scope(|inner| std::mem::swap(&mut outer, &mut inner.vec()));
}

fn as_an_element_of_an_outer_vec(temp: &Temp) {
    let mut outer = temp.vec();
    temp.scope(|inner| outer.push(inner.alloc(1)));
}

fn main() {}
