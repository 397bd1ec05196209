//! Figures with three significant digits.

pub(crate) fn number(value: f64) -> String {
    let decimals = match value.abs() {
        0.0 | 99.95.. => 0,
        9.995.. => 1,
        0.9995.. => 2,
        _ => 3,
    };
    format!("{value:.decimals$}")
}

pub(crate) fn nanoseconds(value: f64) -> String {
    let (scale, unit) = match value.abs() {
        999.5e6.. => (1e9, "s"),
        999.5e3.. => (1e6, "ms"),
        999.5.. => (1e3, "µs"),
        _ => (1.0, "ns"),
    };
    format!("{} {unit}", number(value / scale))
}
