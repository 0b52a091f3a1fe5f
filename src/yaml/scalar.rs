//! What a plain scalar means, which depends on the tool that reads it.

use super::{Node, Style, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reader {
    /// kubectl and Argo CD read YAML 1.1, where `yes` and `on` are booleans.
    Kubectl,
    /// kustomize takes only `true` and `false`, and writes the others out as strings.
    Kustomize,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    Null,
    Boolean,
    Number,
    String,
    List,
    Map,
}

impl Node {
    pub fn type_for(&self, reader: Reader) -> Type {
        match self.value {
            Value::List(_) => Type::List,
            Value::Map(_) => Type::Map,
            _ if self.is_null() => Type::Null,
            _ if self.boolean_for(reader).is_some() => Type::Boolean,
            _ if self.number().is_some() => Type::Number,
            _ => Type::String,
        }
    }

    /// A quick test that nearly every key passes. [`Node::type_for`] decides the others.
    pub(super) fn is_surely_string(&self) -> bool {
        let Value::Scalar(text, Style::Plain) = self.value else { return true };
        text.as_bytes().first().is_some_and(u8::is_ascii_alphabetic)
            && !self.is_null()
            && self.boolean_for(Reader::Kustomize).is_none()
    }

    /// The value of a boolean as kubectl reads it.
    pub fn boolean(&self) -> Option<bool> {
        self.boolean_for(Reader::Kubectl)
    }

    pub fn boolean_for(&self, reader: Reader) -> Option<bool> {
        let Value::Scalar(text, Style::Plain) = self.value else { return None };
        match text {
            "true" | "True" | "TRUE" => Some(true),
            "false" | "False" | "FALSE" => Some(false),
            _ if reader == Reader::Kustomize => None,
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
            _ => None,
        }
    }

    /// The value of a plain integer as go-yaml reads it: `0755` is octal, `1_000` is a thousand.
    pub fn integer(&self) -> Option<i128> {
        let digits = self.numeral()?;
        let unsigned = digits.strip_prefix(['-', '+']).unwrap_or(&digits);
        let (radix, body) = match unsigned.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
            [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
            [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
            [b'0', _, ..] => (8, unsigned),
            _ => (10, unsigned),
        };
        let size = u64::from_str_radix(body, radix).ok().filter(|_| !body.starts_with('+'))?;
        Some(if digits.starts_with('-') { -i128::from(size) } else { i128::from(size) })
    }

    pub fn number(&self) -> Option<f64> {
        let float = || self.numeral()?.parse::<f64>().ok().filter(|number| number.is_finite());
        self.integer().map(|integer| integer as f64).or_else(float)
    }

    fn numeral(&self) -> Option<std::borrow::Cow<'static, str>> {
        let Value::Scalar(text, Style::Plain) = self.value else { return None };
        text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
            .then(|| if text.contains('_') { text.replace('_', "").into() } else { text.into() })
    }

    pub(super) fn same_scalar(&self, other: &Node) -> bool {
        let reader = Reader::Kustomize;
        match (self.type_for(reader), other.type_for(reader)) {
            (Type::Number, Type::Number) => {
                self.number() == other.number()
                    && self.integer().zip(other.integer()).is_none_or(|(a, b)| a == b)
            }
            (Type::Boolean, Type::Boolean) => self.boolean() == other.boolean(),
            (a, b) => a == b && self.text() == other.text(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Source;

    fn type_of(text: &'static str, reader: Reader) -> Type {
        Node::plain(text, Source::new("", "").start()).type_for(reader)
    }

    #[test]
    fn plain_scalars_follow_their_reader() {
        for number in ["1", "1.10", "0123", "089", "1e3", "0x1F", "-1_000", ".5"] {
            assert_eq!(type_of(number, Reader::Kubectl), Type::Number, "{number}");
        }
        for string in ["2024-01-01", "1:30", "1.2.3", "1Gi", "-", "-inf", "1234e5678"] {
            assert_eq!(type_of(string, Reader::Kubectl), Type::String, "{string}");
        }
        assert_eq!(type_of("on", Reader::Kubectl), Type::Boolean);
        assert_eq!(type_of("on", Reader::Kustomize), Type::String);
    }
}
