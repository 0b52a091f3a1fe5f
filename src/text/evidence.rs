//! Something observed at a place. It holds no sentences: a rule file supplies those.

use super::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    /// Where the cause was typed.
    pub span: Span,
    /// Values for the `{placeholders}` of a rule's message and help.
    pub facts: Vec<(&'static str, String)>,
    /// Other places, each under a role that the rule's `labels` put into words.
    pub related: Vec<(&'static str, Span)>,
}

impl Evidence {
    pub fn at(span: Span) -> Evidence {
        Evidence { span, facts: Vec::new(), related: Vec::new() }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Evidence {
        self.facts.push((name, value.to_string()));
        self
    }

    pub fn with_some(self, name: &'static str, value: Option<impl ToString>) -> Evidence {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    pub fn see(mut self, role: &'static str, span: impl Into<Option<Span>>) -> Evidence {
        self.related.extend(span.into().map(|span| (role, span)));
        self
    }

    pub fn fact(&self, name: &str) -> Option<&str> {
        self.facts.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }
}
