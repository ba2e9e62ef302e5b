//! Whether a token is a number within the tolerance of another.

use super::Tolerance;

pub fn is_close(expected: &[u8], actual: &[u8], tolerance: Tolerance) -> bool {
    let (Some((expected, a)), Some((actual, b))) = (finite(expected), finite(actual)) else {
        return false;
    };
    let allowed = tolerance.absolute.max(tolerance.relative * a.abs());
    let distance = (a - b).abs();
    // Where rounding to f64 could decide, as for 0.500001 or a 19-digit integer, the digits do.
    let rounding = 4.0 * f64::EPSILON * a.abs().max(b.abs());
    let exact = ((distance - allowed).abs() <= rounding).then(|| exact_distance(expected, actual));
    exact.flatten().unwrap_or(distance) <= allowed * (1.0 + 4.0 * f64::EPSILON)
}

/// How far apart two tokens are, if both are numbers.
pub fn distance(a: &[u8], b: &[u8]) -> Option<f64> {
    let ((a_text, a), (b_text, b)) = (finite(a)?, finite(b)?);
    Some(exact_distance(a_text, b_text).unwrap_or((a - b).abs()))
}

fn finite(token: &[u8]) -> Option<(&str, f64)> {
    let text = str::from_utf8(token).ok()?;
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(|number| (text, number))
}

/// The distance, rounded only after the subtraction, if both fit in 38 digits.
fn exact_distance(a: &str, b: &str) -> Option<f64> {
    let (a, b) = (decimal(a)?, decimal(b)?);
    let low = a.1.min(b.1);
    let scaled = |(digits, exponent): (i128, i32)| {
        digits.checked_mul(10i128.checked_pow(exponent.abs_diff(low))?)
    };
    format!("{}e{low}", scaled(a)?.abs_diff(scaled(b)?)).parse().ok()
}

/// The number as digits × 10^exponent.
fn decimal(text: &str) -> Option<(i128, i32)> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(fraction.len() as i32)?;
    Some((format!("{whole}{fraction}").parse().ok()?, exponent))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_passes_within_either_tolerance_and_no_further() {
        for (expected, actual, absolute, relative, close) in [
            ("3", "3.0", 0.0, 0.0, true),
            ("0", "-0.000", 0.0, 0.0, true),
            ("1e3", "+1000.", 0.0, 0.0, true),
            ("0.5", "0.500001", 1e-6, 0.0, true),
            ("0.5", "0.5000011", 1e-6, 0.0, false),
            ("1000.000001", "1000", 1e-6, 0.0, true),
            ("100", "110", 1e-6, 0.1, true),
            ("100", "111", 1e-6, 0.1, false),
            ("111", "100", 1e-6, 0.1, true),
            ("9007199254740993", "9007199254740992", 1e-6, 0.0, false),
            ("0.5", "nan", 1e9, 1e9, false),
            ("1e308", "inf", 1e9, 1e9, false),
            ("1e999", "2e999", 1e9, 1e9, false),
            ("16", "0x10", 1.0, 0.0, false),
        ] {
            let tolerance = Tolerance { absolute, relative };
            let found = is_close(expected.as_bytes(), actual.as_bytes(), tolerance);
            assert_eq!(found, close, "{expected} against {actual}");
        }
    }
}
