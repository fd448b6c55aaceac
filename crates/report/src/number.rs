//! Numbers as a reader wants them.

use physweep_records::{Estimate, Value};

/// Three significant digits, trailing zeros kept.
pub fn rounded(value: f64) -> String {
    if value.is_infinite() {
        return "∞".into();
    }
    let scientific = format!("{value:.2e}");
    let exponent = scientific.split_once('e').and_then(|(_, exponent)| exponent.parse::<i32>().ok());
    match exponent {
        _ if value == 0.0 => "0".into(),
        Some(exponent @ -4..=4) => format!("{value:.*}", (2 - exponent).max(0) as usize),
        _ => scientific,
    }
}

/// "9.812 ± 0.034", rounded as an [`Estimate`] is everywhere else.
pub fn with_error(value: f64, error: f64) -> String {
    let nameless = Estimate { value, standard_error: Some(error), ..Estimate::default() };
    nameless.to_string().trim_start_matches(" = ").into()
}

pub fn interval((low, high): (f64, f64)) -> String {
    format!("[{}, {}]", rounded(low), rounded(high))
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// Every digit, and no more.
pub fn exact(value: f64) -> String {
    if value == 0.0 || (1e-4..1e7).contains(&value.abs()) { format!("{value}") } else { format!("{value:e}") }
}

pub fn setting(value: &Value) -> String {
    match value {
        Value::Real(real) => exact(*real),
        other => other.to_string(),
    }
}

pub fn numeric(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(integer) => Some(integer as f64),
        Value::Real(real) => Some(real),
        Value::Flag(_) | Value::Text(_) => None,
    }
}

/// "1 seed", "2 searches".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}

/// "name" if it is the only one, else "name-1", "name-2"…
pub fn numbered(name: &str, index: usize, count: usize) -> String {
    if count == 1 { name.into() } else { format!("{name}-{}", index + 1) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_keeps_three_digits_across_a_carry() {
        let shown = [0.3, 0.09996, 9.996, 1234.4, 123456.0, 1.234e-5, 0.0, -2.5, f64::INFINITY].map(rounded);
        assert_eq!(shown, ["0.300", "0.100", "10.0", "1234", "1.23e5", "1.23e-5", "0", "-2.50", "∞"]);
    }
}
