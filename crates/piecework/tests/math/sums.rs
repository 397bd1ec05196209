use piecework::math;

#[test]
fn every_term_counts_once_at_every_length() {
    let values: Vec<f32> = (1..=200_u8).map(f32::from).collect();
    for len in 0..values.len() {
        assert_eq!(math::sum(&values[..len]), (len * (len + 1) / 2) as f32);
        let products = len * (len + 1) * (len + 2) / 3;
        assert_eq!(math::dot(&values[..len], &values[1..=len]), products as f32);
    }
}

#[test]
fn zeros_infinities_and_nan_add_up_as_in_std() {
    let nan_among_ones = [[1.0; 40], [f32::NAN; 40]].concat();
    assert!(math::sum(&nan_among_ones).is_nan());
    for values in [&[][..], &[-0.0; 50], &[0.0; 50], &[f32::MAX; 50]] {
        assert_eq!(math::sum(values).to_bits(), values.iter().sum::<f32>().to_bits());
    }
}

#[test]
#[should_panic(expected = "`dot` needs slices of one length, but got 2 and 3")]
fn dot_rejects_unequal_lengths() {
    let _ = math::dot(&[1.0; 2], &[1.0; 3]);
}
