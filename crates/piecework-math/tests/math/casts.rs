use piecework_math::{to_i32, to_u8, to_u32};

/// With no early exit, an optimised build vectorises our side.
fn check(patterns: impl Iterator<Item = u32>) {
    let mut values = patterns.map(f32::from_bits).peekable();
    while values.peek().is_some() {
        let block: Vec<f32> = values.by_ref().take(1024).collect();
        let signed: Vec<_> = block.iter().map(|&x| to_i32(x)).collect();
        let unsigned: Vec<_> = block.iter().map(|&x| to_u32(x)).collect();
        let bytes: Vec<_> = block.iter().map(|&x| to_u8(x)).collect();
        for (i, &x) in block.iter().enumerate() {
            assert_eq!((signed[i], unsigned[i], bytes[i]), (x as i32, x as u32, x as u8), "{x:e}");
        }
    }
}

#[test]
fn casts_equal_as_around_every_power_of_two_and_on_a_sample() {
    check(
        (0..512_u32).flat_map(|power| (-3..=3).map(move |n| (power << 23).wrapping_add_signed(n))),
    );
    check((0..=u32::MAX).step_by(20_011));
}

#[test]
#[ignore = "takes seconds in a release build, and many minutes in a debug one"]
fn casts_equal_as_for_every_f32() {
    check(0..=u32::MAX);
}
