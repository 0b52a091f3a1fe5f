//! Label selectors, in their text form and their structured form.

use crate::yaml::{Entry, Node, Value};

/// Every requirement must hold, so an empty selector matches everything.
#[derive(Clone, Debug, Default)]
pub struct LabelSelector(Vec<(String, Test)>);

#[derive(Clone, Debug)]
enum Test {
    In(Vec<String>),
    NotIn(Vec<String>),
    Exists,
    Absent,
    Above(i64),
    Below(i64),
    /// An operator that Kubernetes does not know.
    Never,
}

impl LabelSelector {
    /// Reads the form that `kubectl --selector` takes. The error is a short lower-case phrase.
    pub fn parse(text: &str) -> Result<LabelSelector, String> {
        if text.trim().is_empty() {
            return Ok(LabelSelector::default());
        }
        let mut in_set = false;
        let parts = text.split(|c| {
            in_set = c == '(' || in_set && c != ')';
            c == ',' && !in_set
        });
        let read = |part: &str| {
            requirement(part.trim()).ok_or_else(|| format!("`{}` is not a selector", part.trim()))
        };
        parts.map(read).collect::<Result<_, _>>().map(LabelSelector)
    }

    /// Reads `matchLabels` and `matchExpressions`, or a bare map as in a Service.
    pub fn from_node(node: &Node) -> LabelSelector {
        let is_structured =
            ["matchLabels", "matchExpressions"].iter().any(|key| node.get(key).is_some());
        let pairs = if is_structured { node.entries_at("matchLabels") } else { node.entries() };
        let pairs =
            pairs.iter().map(|pair| (pair.key.into(), Test::In(vec![value_of(pair).into()])));
        let expressions = node.items_at("matchExpressions").iter().map(|item| {
            let values = || item.items_at("values").iter().filter_map(Node::text).map(String::from);
            let test = match item.text_at("operator") {
                "In" => Test::In(values().collect()),
                "NotIn" => Test::NotIn(values().collect()),
                "Exists" => Test::Exists,
                "DoesNotExist" => Test::Absent,
                _ => Test::Never,
            };
            (item.text_at("key").into(), test)
        });
        LabelSelector(pairs.chain(expressions).collect())
    }

    pub fn matches(&self, labels: &[Entry]) -> bool {
        self.0.iter().all(|(key, test)| {
            let value = labels.iter().find(|label| label.key == key).map(value_of);
            let is_among = |values: &[String]| values.iter().any(|v| Some(v.as_str()) == value);
            let number = || value?.parse::<i64>().ok();
            match test {
                Test::In(values) => is_among(values),
                Test::NotIn(values) => !is_among(values),
                Test::Exists => value.is_some(),
                Test::Absent => value.is_none(),
                Test::Above(bound) => number().is_some_and(|number| number > *bound),
                Test::Below(bound) => number().is_some_and(|number| number < *bound),
                Test::Never => false,
            }
        })
    }
}

fn value_of(label: &Entry) -> &'static str {
    match label.value.value {
        Value::Scalar(text, _) => text,
        _ => "",
    }
}

fn requirement(text: &str) -> Option<(String, Test)> {
    if let Some(key) = text.strip_prefix('!').map(str::trim) {
        return is_key(key).then(|| (key.into(), Test::Absent));
    }
    let end = text.find(|c: char| c.is_whitespace() || "=!<>(".contains(c)).unwrap_or(text.len());
    let (key, rest) = (&text[..end], text[end..].trim_start());
    let operator = ["==", "=", "!=", ">", "<", "in", "notin", ""]
        .into_iter()
        .find(|operator| rest.starts_with(operator))?;
    let operand = rest[operator.len()..].trim();
    let value = |text: &str| (text.is_empty() || is_name(text)).then(|| text.to_owned());
    let set = || -> Option<Vec<String>> {
        operand.strip_prefix('(')?.strip_suffix(')')?.split(',').map(|v| value(v.trim())).collect()
    };
    let test = match operator {
        "==" | "=" => Test::In(vec![value(operand)?]),
        "!=" => Test::NotIn(vec![value(operand)?]),
        ">" => Test::Above(operand.parse().ok()?),
        "<" => Test::Below(operand.parse().ok()?),
        "in" => Test::In(set()?),
        "notin" => Test::NotIn(set()?),
        _ if operand.is_empty() => Test::Exists,
        _ => return None,
    };
    is_key(key).then(|| (key.into(), test))
}

fn is_key(key: &str) -> bool {
    let is_domain = |domain: &str| {
        let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
        (1..=253).contains(&domain.len()) && domain.chars().all(allowed)
    };
    key.split_once('/').map_or(is_name(key), |(domain, name)| is_domain(domain) && is_name(name))
}

fn is_name(name: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    name.len() <= 63
        && name.starts_with(is_edge)
        && name.ends_with(is_edge)
        && name.chars().all(|c| is_edge(c) || "-_.".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::table;

    #[test]
    fn text_selectors() {
        let labels = table("{app: web, example.com/tier: '3'}").entries();
        let matches = |text| LabelSelector::parse(text).unwrap().matches(labels);
        for text in
            ["", "app", "app == web,!x", "app in (a, web), x notin (y)", "example.com/tier>2"]
        {
            assert!(matches(text), "{text}");
        }
        for text in ["x", "!app", "app!=web", "app=", "app notin (web)", "app<3"] {
            assert!(!matches(text), "{text}");
        }
        for text in ["app: web", "app=a b", "app in web", "app,", "app=w*", "=web"] {
            assert!(LabelSelector::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn structured_selectors() {
        let labels = table("{app: web}").entries();
        let matches = |text| LabelSelector::from_node(&table(text)).matches(labels);
        assert!(matches("{}") && matches("{app: web}") && matches("matchLabels: {app: web}"));
        assert!(matches("matchExpressions: [{key: x, operator: DoesNotExist}]"));
        assert!(!matches("matchExpressions: [{key: app, operator: NotIn, values: [web]}]"));
    }
}
