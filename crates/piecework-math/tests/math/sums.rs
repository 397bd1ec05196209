macro_rules! sums {
    ($module:ident, $type:ident, $($math:ident)::+) => {
        mod $module {
            use $($math)::+::{dot, sum};

            #[test]
            fn every_term_counts_once_at_every_length() {
                let values: Vec<$type> = (1..=200_u8).map($type::from).collect();
                for len in 0..values.len() {
                    assert_eq!(sum(&values[..len]), (len * (len + 1) / 2) as $type);
                    let products = len * (len + 1) * (len + 2) / 3;
                    assert_eq!(dot(&values[..len], &values[1..=len]), products as $type);
                }
            }

            #[test]
            fn zeros_infinities_and_nan_add_up_as_in_std() {
                assert!(sum(&[[1.0; 40], [$type::NAN; 40]].concat()).is_nan());
                for values in [&[][..], &[-0.0; 50], &[0.0; 50], &[$type::MAX; 50]] {
                    assert_eq!(sum(values).to_bits(), values.iter().sum::<$type>().to_bits());
                }
            }

            #[test]
            #[should_panic(expected = "`dot` needs slices of one length, but got 2 and 3")]
            fn dot_rejects_unequal_lengths() {
                let _ = dot(&[1.0; 2], &[1.0; 3]);
            }
        }
    };
}

sums!(single, f32, piecework_math);
sums!(double, f64, piecework_math::double);
