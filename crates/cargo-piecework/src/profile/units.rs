//! Times, sizes and shares as people read them.

use super::trace::Nanos;

/// Three significant digits.
pub fn time(nanos: Nanos) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let Some((scale, unit)) = units.into_iter().find(|(scale, _)| nanos as f64 >= scale * 0.9995)
    else {
        return format!("{nanos} ns");
    };
    let value = nanos as f64 / scale;
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$} {unit}")
}

pub fn size(bytes: u64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    match units.into_iter().find(|&(scale, _)| bytes >= scale) {
        Some((scale, unit)) => format!("{:.1} {unit}", bytes as f64 / scale as f64),
        None => format!("{bytes} B"),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

pub fn factor(ratio: Option<f64>) -> String {
    ratio.map_or_else(|| "-".into(), |ratio| format!("{ratio:.2}x"))
}

/// `1 frame`, `2 frames`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_next_unit() {
        let times = [999, 1_000, 9_996, 99_960, 999_400, 999_600, 12_340_000_000];
        let shown = ["999 ns", "1.00 µs", "10.0 µs", "100 µs", "999 µs", "1.00 ms", "12.3 s"];
        assert_eq!(times.map(time), shown);
    }
}
