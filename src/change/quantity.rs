//! Kubernetes quantities, such as `500m` and `10Gi`.

pub fn quantity(text: &str) -> Option<f64> {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = &text[number.len()..];
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].into_iter().zip(-3..);
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].into_iter().zip(1..);
    let power = |(name, power): (&str, i32)| (name == unit).then_some(power);
    match decimal.into_iter().find_map(power) {
        // Parsing the exponent rounds once, so that `100m` and `0.1` come out equal.
        Some(0) => number.parse().ok(),
        Some(power) => format!("{number}e{}", 3 * power).parse().ok(),
        None => {
            Some(number.parse::<f64>().ok()? * 1024_f64.powi(binary.into_iter().find_map(power)?))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::quantity;

    #[test]
    fn spellings_of_one_amount_agree() {
        for (a, b) in [("1Gi", "1024Mi"), ("0.1", "100m"), ("1e3", "1k"), ("1.5Gi", "1536Mi")] {
            assert_eq!(quantity(a).unwrap(), quantity(b).unwrap());
        }
        assert!(quantity("1G") < quantity("1Gi"));
        assert_eq!(["", "Gi", "1GB", "${SIZE}"].map(quantity), [None; 4]);
    }
}
