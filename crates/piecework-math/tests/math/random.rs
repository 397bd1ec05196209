use std::fmt::Debug;
use std::panic::catch_unwind;

use piecework_math::Random;

const DRAWS: u64 = 60_000;

/// One number from each of many streams, as a job would draw them.
fn draws<T>(draw: impl Fn(&mut Random) -> T) -> impl Iterator<Item = T> {
    (0..DRAWS).map(move |stream| draw(&mut Random::new(1, stream)))
}

/// Pearson's test, at five standard deviations.
#[track_caller]
fn assert_even(bins: usize, drawn: impl Iterator<Item = usize>) {
    let mut counts = vec![0.0; bins];
    drawn.for_each(|bin| counts[bin] += 1.0);
    let expected = counts.iter().sum::<f64>() / bins as f64;
    let score: f64 = counts.iter().map(|count| (count - expected).powi(2) / expected).sum();
    assert!(score < bins as f64 + 5.0 * (2.0 * bins as f64).sqrt(), "{score} from {counts:?}");
}

fn refusal<T: Debug>(draw: fn(&mut Random) -> T) -> String {
    *catch_unwind(|| draw(&mut Random::new(1, 1))).unwrap_err().downcast().unwrap()
}

#[test]
fn streams_are_made_of_split_mix_64_as_documented() {
    let split_mix = |mut state: u64| {
        std::iter::repeat_with(move || {
            state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let rounds = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
            rounds.iter().fold(state, |z, &(shift, factor)| (z ^ (z >> shift)).wrapping_mul(factor))
        })
    };
    // As `new java.util.SplittableRandom(0).nextLong()` gives it.
    assert_eq!(split_mix(0).next(), Some(0xe220_a839_7b1d_cdaf));

    let first = split_mix(split_mix(9).next().unwrap()).nth(5).unwrap();
    let mut random = Random::new(9, 5);
    for expected in [first].into_iter().chain(split_mix(first)).take(10) {
        assert_eq!(random.range(0..=u64::MAX), expected);
    }
}

#[test]
fn neighbouring_seeds_streams_and_steps_are_unrelated() {
    let nibble = |seed, stream, step| {
        let mut random = Random::new(seed, stream);
        (0..=step).map(|_| random.u32() as usize >> 28).last().unwrap()
    };
    let pairs = |pair: &dyn Fn(u64) -> [usize; 2]| {
        assert_even(256, (0..DRAWS / 4).map(pair).map(|[a, b]| a * 16 + b));
    };
    for step in 0..3 {
        pairs(&|n| [nibble(2 * n, 0, step), nibble(2 * n + 1, 0, step)]);
        pairs(&|n| [nibble(0, 2 * n, step), nibble(0, 2 * n + 1, step)]);
        pairs(&|n| [nibble(0, n + 1, step), nibble(1, n, step)]);
        pairs(&|n| [nibble(0, n, step + 1), nibble(0, n + 1, step)]);
        pairs(&|n| [nibble(0, n << 32, step), nibble(0, n << 32, step + 1)]);
    }
}

#[test]
fn floats_fill_the_unit_interval_to_their_last_bit() {
    assert_even(64, draws(|random| (random.f32() * 64.0) as usize));
    assert_even(64, draws(|random| (random.f64() * 64.0) as usize));
    assert_even(8, draws(|random| (random.f32() * 2_f32.powi(24)) as usize % 8));
    assert_even(8, draws(|random| ((random.f64() * 2_f64.powi(53)) as u64 % 8) as usize));
}

#[test]
fn integer_ranges_are_even_and_reach_both_ends() {
    assert_even(6, draws(|random| random.range(1..=6) - 1));
    assert_even(7, draws(|random| (random.range(-3..4) + 3) as usize));
    assert_even(256, draws(|random| random.range(i8::MIN..=i8::MAX) as u8 as usize));
    assert_even(
        3,
        draws(|random| (random.range(i64::MAX - 2..=i64::MAX) - (i64::MAX - 2)) as usize),
    );
    assert_eq!(Random::new(1, 1).range(5..6), 5);
}

#[test]
fn ranges_of_three_quarters_of_a_type_have_no_bias() {
    // A remainder would favour the first third, and a bare product every third number.
    assert_even(3, draws(|random| (random.range(0..3_u32 << 30) >> 30) as usize));
    assert_even(3, draws(|random| (random.range(0..3_u32 << 30) % 3) as usize));
    assert_even(3, draws(|random| (random.range(0..3_u64 << 62) >> 62) as usize));
    assert_even(3, draws(|random| (random.range(0..3_u64 << 62) % 3) as usize));
}

#[test]
fn an_integer_range_is_the_high_word_of_a_product_whatever_its_type() {
    for (stream, count) in
        (0..).zip(draws(|random| random.range(1..u64::MAX) >> random.range(0..64_u32)))
    {
        let (random, count): (_, u64) = (Random::new(2, stream), u64::max(count, 1));
        let product = (u128::from(random.clone().range(0..=u64::MAX)) * u128::from(count)) >> 64;
        let drawn = random.clone().range(0..count);
        let carry = u128::from(count >> 32 > 0);
        assert!(drawn < count && (product..=product + carry).contains(&drawn.into()));
        if let Ok(count) = i32::try_from(count) {
            assert_eq!(random.clone().range(0..count) as u64, drawn);
        }
    }
}

#[test]
fn float_ranges_stay_inside_however_narrow_or_wide() {
    assert_even(50, draws(|random| (random.range(-20.0..30.0_f32) + 20.0) as usize));
    // Only whole numbers lie in these, and half of the last step rounds to the end.
    assert_even(4, draws(|random| (random.range(1e7..1e7 + 4.0_f32) - 1e7) as usize));
    assert_even(4, draws(|random| (random.range(5e15..5e15 + 4.0_f64) - 5e15) as usize));
    assert_even(
        8,
        draws(|random| (random.range(f32::MIN..f32::MAX) / f32::MAX * 4.0 + 4.0) as usize),
    );
    assert_even(
        8,
        draws(|random| (random.range(f64::MIN..=f64::MAX) / f64::MAX * 4.0 + 4.0) as usize),
    );
    assert_eq!(Random::new(1, 1).range(2.5..=2.5), 2.5);
}

#[test]
#[allow(clippy::reversed_empty_ranges, reason = "they are what is tested")]
fn a_range_with_nothing_to_draw_is_named() {
    let refusals = [
        (refusal(|random| random.range(0..0_usize)), "0..0, which is empty"),
        (refusal(|random| random.range(3..=-3)), "3..=-3, which is empty"),
        (refusal(|random| random.range(1.0..1.0)), "1.0..1.0, which is empty"),
        (refusal(|random| random.range(0.0..f32::NAN)), "0.0..NaN, which is not finite"),
        (refusal(|random| random.range(0.5..f64::INFINITY)), "0.5..inf, which is not finite"),
    ];
    for (message, ending) in refusals {
        assert_eq!(message, format!("`Random::range` cannot draw from {ending}"));
    }
}

#[test]
fn normal_numbers_fill_the_tenths_of_the_bell_and_its_tails() {
    let deciles = [-1.2816, -0.8416, -0.5244, -0.2533, 0.0, 0.2533, 0.5244, 0.8416, 1.2816];
    assert_even(10, draws(Random::normal).map(|x| deciles.partition_point(|&decile| decile < x)));
    // 0.27% lie past three standard deviations, which makes 162, give or take 13.
    let far = draws(Random::normal).filter(|x| x.abs() > 3.0).count();
    assert!((110..215).contains(&far), "{far}");
}
