//! Paths into an object, such as `spec.containers[*].image` or `$metadata.annotations."a.io/b"`.

use super::At;
use super::values::{Values, read_from_values};
use crate::yaml::{Entry, Node};

/// Places that have a name of their own.
pub const NAMED_PLACES: [(&str, &str); 4] = [
    ("metadata", "{metadata,$templateMetadata}"),
    (
        "templateMetadata",
        "spec.{template,jobTemplate,jobTemplate.spec.template,volumeClaimTemplates[*]}.metadata",
    ),
    ("podSpec", "{spec,spec.template.spec,spec.jobTemplate.spec.template.spec}[?containers]"),
    ("containers", "$podSpec.{initContainers,containers}[*]"),
];

const MAX_LENGTH: usize = 4096;
const MAX_STARTS: usize = 256;
const MAX_BRACES: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Path(Vec<Step>);

#[derive(Clone, Debug)]
enum Step {
    Key(&'static str),
    /// `*`
    EachValue,
    /// `[*]`
    EachItem,
    /// `[0]`
    Item(usize),
    /// `[name=web]`
    ItemsWith(&'static str, &'static str),
    /// `[?key]`
    Having(&'static str),
    /// `**`: this node and each one below it.
    Descendants,
    /// `{a,b.c}`
    Either(Vec<Vec<Step>>),
    /// A parameter that has not been filled in yet.
    Parameter,
}

/// What a walk comes to.
pub(super) enum Stop {
    Found(At),
    /// The nearest place above, and the key that it lacks.
    Missing(At, &'static str),
}

/// The steps that are left, through the braces that enclose them.
struct Rest<'a>(&'a [Step], Option<&'a Rest<'a>>);

impl Path {
    /// Several paths stand for all of them.
    pub fn parse(texts: Values) -> Result<Path, String> {
        let parse = |text: &String| {
            let mut parser = Parser { rest: crate::text::arena::text(text), braces: 0 };
            match parser.steps() {
                _ if text.len() > MAX_LENGTH => {
                    Err(format!("a path is longer than {MAX_LENGTH} bytes"))
                }
                Some(steps) if parser.rest.is_empty() => Ok(steps),
                _ => Err(format!(
                    "`{text}` is not a path: it goes wrong at `{}`; quote a key that has dots",
                    parser.rest
                )),
            }
        };
        let mut all = texts.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        Ok(Path(if all.len() == 1 { all.remove(0) } else { vec![Step::Either(all)] }))
    }

    pub(super) fn walk(&self, from: At, wants_missing: bool, visit: &mut impl FnMut(Stop)) {
        Walk { wants_missing, visit }.go(&Rest(&self.0, None), from);
    }

    /// For each way through the braces, the keys up to the first wildcard.
    pub(super) fn fixed_starts(&self) -> Vec<Vec<&'static str>> {
        let mut starts = Vec::new();
        fixed_starts(&Rest(&self.0, None), Vec::new(), &mut starts);
        if starts.len() > MAX_STARTS { vec![Vec::new()] } else { starts }
    }

    /// Each place that exists, null ones too.
    pub fn find(&self, node: &Node) -> Vec<At> {
        let mut found = Vec::new();
        self.walk(At::item(node), false, &mut |stop| {
            if let Stop::Found(at) = stop {
                found.push(at);
            }
        });
        found
    }
}

read_from_values!(Path);

struct Walk<'a, Visit> {
    wants_missing: bool,
    visit: &'a mut Visit,
}

impl<Visit: FnMut(Stop)> Walk<'_, Visit> {
    fn go(&mut self, &Rest(steps, outer): &Rest, at: At) {
        let Some((step, after)) = steps.split_first() else {
            return match outer {
                Some(outer) => self.go(outer, at),
                None => (self.visit)(Stop::Found(at)),
            };
        };
        let rest = Rest(after, outer);
        let node = at.node;
        match *step {
            Step::Key(key) => match node.entry(key) {
                Some(entry) => self.go(&rest, At::entry(entry)),
                None if self.wants_missing => missing(&rest, at, key, self.visit),
                None => {}
            },
            Step::EachValue => {
                node.entries().iter().for_each(|entry| self.go(&rest, At::entry(entry)))
            }
            Step::EachItem => node.items().iter().for_each(|item| self.go(&rest, At::item(item))),
            Step::Item(index) => {
                node.items().get(index).into_iter().for_each(|item| self.go(&rest, At::item(item)))
            }
            Step::ItemsWith(key, value) => {
                let items = node
                    .items()
                    .iter()
                    .filter(|item| item.get(key).and_then(Node::text) == Some(value));
                items.for_each(|item| self.go(&rest, At::item(item)));
            }
            Step::Having(key) if node.get(key).is_some() => self.go(&rest, at),
            Step::Descendants => {
                self.go(&rest, at);
                let children =
                    node.entries().iter().map(At::entry).chain(node.items().iter().map(At::item));
                children.for_each(|child| self.go(&Rest(steps, outer), child));
            }
            Step::Either(ref ways) => {
                ways.iter().for_each(|way| self.go(&Rest(way, Some(&rest)), at))
            }
            Step::Having(_) | Step::Parameter => {}
        }
    }
}

fn fixed_starts(
    &Rest(steps, outer): &Rest,
    keys: Vec<&'static str>,
    starts: &mut Vec<Vec<&'static str>>,
) {
    match (steps.split_first(), outer) {
        _ if starts.len() > MAX_STARTS => {}
        (None, Some(outer)) => fixed_starts(outer, keys, starts),
        (Some((Step::Key(key), after)), _) => {
            fixed_starts(&Rest(after, outer), [&keys[..], &[key]].concat(), starts)
        }
        (Some((Step::Either(ways), after)), _) => {
            ways.iter().for_each(|way| {
                fixed_starts(&Rest(way, Some(&Rest(after, outer))), keys.clone(), starts)
            });
        }
        _ => starts.push(keys),
    }
}

/// Reports each key that the rest of the path asks for by name. Below a wildcard, none is asked for.
fn missing(&Rest(steps, outer): &Rest, at: At, key: &'static str, visit: &mut impl FnMut(Stop)) {
    match (steps.split_first(), outer) {
        (None, None) => visit(Stop::Missing(at, key)),
        (None, Some(outer)) => missing(outer, at, key, visit),
        (Some((Step::Key(key), after)), _) => missing(&Rest(after, outer), at, key, visit),
        (Some((Step::Either(ways), after)), _) => {
            ways.iter()
                .for_each(|way| missing(&Rest(way, Some(&Rest(after, outer))), at, key, visit));
        }
        _ => {}
    }
}

struct Parser {
    rest: &'static str,
    braces: usize,
}

impl Parser {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn steps(&mut self) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        loop {
            if !self.rest.starts_with('[') {
                steps.push(self.step()?);
            }
            while self.eat("[") {
                steps.push(self.bracket()?);
                self.eat("]").then_some(())?;
            }
            // A second `**` would multiply the work, and finds nothing that one does not.
            if !self.eat(".") {
                return (steps.iter().filter(|step| matches!(step, Step::Descendants)).count() < 2)
                    .then_some(steps);
            }
        }
    }

    fn step(&mut self) -> Option<Step> {
        if self.braces == 0 && self.eat("**") {
            Some(Step::Descendants)
        } else if self.eat("*") {
            Some(Step::EachValue)
        } else if self.eat("$") {
            let name = self.word()?;
            let Some((_, text)) = NAMED_PLACES.iter().find(|(known, _)| *known == name) else {
                return Some(Step::Parameter);
            };
            Some(Step::Either(vec![Parser { rest: text, braces: 0 }.steps()?]))
        } else if self.braces < MAX_BRACES && self.eat("{") {
            self.braces += 1;
            let mut ways = Vec::new();
            while !self.eat("}") {
                (ways.is_empty() || self.eat(",")).then_some(())?;
                self.rest = self.rest.trim_start();
                ways.push(self.steps()?);
            }
            self.braces -= 1;
            Some(Step::Either(ways))
        } else {
            self.word().map(Step::Key)
        }
    }

    fn bracket(&mut self) -> Option<Step> {
        if self.eat("*") {
            return Some(Step::EachItem);
        }
        if self.eat("?") {
            return self.word().map(Step::Having);
        }
        let is_quoted = self.rest.starts_with(['"', '\'']);
        match self.word()? {
            key if self.eat("=") => Some(Step::ItemsWith(key, self.word()?)),
            key if is_quoted => Some(Step::Key(key)),
            index => index.parse().ok().map(Step::Item),
        }
    }

    fn word(&mut self) -> Option<&'static str> {
        let (word, rest) = match self.rest.chars().next()? {
            quote @ ('"' | '\'') => self.rest[1..].split_once(quote)?,
            // A slash belongs to a prefixed key, whose dots would be taken for steps.
            _ => self
                .rest
                .split_at(self.rest.find(|c| ".,[]{}=*$/ ".contains(c)).unwrap_or(self.rest.len())),
        };
        self.rest = rest;
        Some(word).filter(|word| !word.is_empty())
    }
}

impl At {
    pub fn entry(entry: &Entry) -> At {
        At { node: entry.value, key: Some((entry.key, entry.key_span)) }
    }

    pub fn item(node: &Node) -> At {
        At { node: *node, key: None }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::Source;

    const OBJECT: &str = "metadata: {annotations: {a.io/b: x}}\nspec: {template: {spec: {containers: [{name: a, image: i}, {name: b, image: j}]}}}";

    fn find(path: &str) -> Result<Vec<&'static str>, String> {
        let object = crate::yaml::parse(Source::new("", OBJECT)).documents[0];
        Ok(Path::parse(Values(vec![path.into()]))?
            .find(&object)
            .iter()
            .filter_map(|at| at.node.text())
            .collect())
    }

    #[test]
    fn each_kind_of_step() {
        assert_eq!(find("$metadata.annotations.\"a.io/b\"").unwrap(), ["x"]);
        assert_eq!(find("metadata.annotations['a.io/b']").unwrap(), ["x"]);
        assert_eq!(find("$containers.{name, image}").unwrap(), ["a", "i", "b", "j"]);
        assert_eq!(find("**.containers[name=b].image").unwrap(), ["j"]);
        assert_eq!(find("$podSpec.*[0].name").unwrap(), ["a"]);
        for wrong in ["", "a..b", "a[", "{a", "metadata.annotations.a.io/b", "**.**"] {
            assert!(find(wrong).is_err(), "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_text_is_a_path_or_is_named_in_the_error(text in r#"(spec|a|é|\$podSpec|[.*,\[\]{}"'=?0 ]){0,14}"#) {
            if let Err(message) = find(&text) {
                prop_assert!(message.contains(&text));
            }
        }
    }
}
