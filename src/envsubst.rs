//! Flux's post-build substitution: `${NAME}` and the shell-like operators that it knows.

use std::ops::Range;

use crate::glob::{Dialect, Glob};

const MAX_DEPTH: usize = 64;
/// How many bytes substitution may add to a text; further values count as unknown.
const MAX_GROWTH: usize = 16 << 20;
/// The longest value that `#` and `%` search; the result for a longer one counts as unknown.
const MAX_TRIMMED: usize = 1024;

/// Where one is the start of another, the longer comes first.
const OPERATORS: [&str; 20] = [
    ":=", ":-", ":?", ":+", "=", ":", "^^", "^,", ",,", ",^", "^", ",", "//", "/#", "/%", "/",
    "##", "#", "%%", "%",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable<'a> {
    Set(&'a str),
    Unset,
    /// It may exist, and its value is not known.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expanded {
    pub text: String,
    /// Variables that are surely unset and have no default: the range of the whole `${...}` in the
    /// input, and the name. One inside a default counts even if that default is not needed, as in
    /// Flux's strict mode.
    pub undefined: Vec<(Range<usize>, String)>,
}

/// An expression whose result depends on an unknown variable stays as written. The error is the
/// range of an expression that cannot be parsed, or that is past the limit on nesting.
pub fn expand<'a>(
    text: &str,
    lookup: impl Fn(&str) -> Variable<'a>,
) -> Result<Expanded, Range<usize>> {
    let mut reader =
        Reader { text, rest: text, lookup: &lookup, undefined: Vec::new(), budget: MAX_GROWTH };
    let mut output = String::with_capacity(text.len());
    while let Some((plain, _)) = reader.rest.split_once('$') {
        output.push_str(plain);
        reader.rest = &reader.rest[plain.len()..];
        let start = reader.at();
        if reader.rest.starts_with("${") {
            let value = reader.expression(0).map_err(|Invalid| faulty_range(text, start))?;
            output.push_str(value.as_deref().unwrap_or(&text[start..reader.at()]));
        } else if reader.eat("$$") || reader.eat("$") {
            output.push('$');
        }
    }
    output.push_str(reader.rest);
    Ok(Expanded { text: output, undefined: reader.undefined })
}

/// From `${` to the brace that closes it, or else to the end of the line.
fn faulty_range(text: &str, start: usize) -> Range<usize> {
    let line = text[start..].lines().next().unwrap_or_default();
    let mut depth = 0;
    let close = line.bytes().position(|byte| {
        depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        byte == b'}' && depth == 0
    });
    start..start + close.map_or(line.len(), |close| close + 1)
}

struct Invalid;

/// `None` when it cannot be known.
type Value = Option<String>;

struct Reader<'t, 'a> {
    text: &'t str,
    rest: &'t str,
    lookup: &'t dyn Fn(&str) -> Variable<'a>,
    undefined: Vec<(Range<usize>, String)>,
    budget: usize,
}

impl Reader<'_, '_> {
    fn at(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Flux takes a run of a separator for one.
    fn eat_run(&mut self, separator: char) -> bool {
        let before = self.rest.len();
        self.rest = self.rest.trim_start_matches(separator);
        self.rest.len() < before
    }

    fn expression(&mut self, depth: usize) -> Result<Value, Invalid> {
        let start = self.at();
        self.eat("${");
        let wants_length = self.eat("#");
        let after = self.rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let name = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        if name.is_empty() || depth > MAX_DEPTH {
            return Err(Invalid);
        }
        let operator = OPERATORS.into_iter().find(|it| !wants_length && self.eat(it)).unwrap_or("");
        let arguments = self.arguments(operator, depth)?;
        if !self.eat("}") {
            return Err(Invalid);
        }
        let value = match (self.lookup)(name) {
            Variable::Set(value) if value.len() <= self.budget => value,
            Variable::Set(_) | Variable::Unknown => return Ok(None),
            Variable::Unset if gives_default(operator) => "",
            Variable::Unset => {
                self.undefined.push((start..self.at(), name.to_owned()));
                ""
            }
        };
        let result = if wants_length {
            Some(value.len().to_string())
        } else if gives_default(operator) && !value.is_empty() {
            Some(value.to_owned())
        } else {
            let known: Option<Vec<_>> = arguments.into_iter().collect();
            known.and_then(|arguments| apply(operator, value, &arguments))
        };
        let added = result.as_ref().map_or(0, String::len);
        self.budget = self.budget.saturating_sub(added);
        Ok(result)
    }

    fn arguments(&mut self, operator: &str, depth: usize) -> Result<Vec<Value>, Invalid> {
        let mut arguments = Vec::new();
        if gives_default(operator) {
            while !self.rest.starts_with('}') {
                arguments.push(self.argument(&['}'], false, depth)?);
            }
        } else if operator == ":" {
            arguments.push(self.argument(&[':', '}'], false, depth)?);
            if self.eat_run(':') {
                arguments.push(self.argument(&['}'], false, depth)?);
            }
        } else if operator.starts_with(['#', '%']) {
            arguments.push(self.argument(&['}'], false, depth)?);
        } else if operator.starts_with('/') {
            arguments.push(self.argument(&['/'], true, depth)?);
            if !self.eat_run('/') {
                return Err(Invalid);
            }
            if !self.rest.starts_with('}') {
                arguments.push(self.argument(&['}'], true, depth)?);
            }
        }
        Ok(arguments)
    }

    /// One nested expression, or text that is not empty: Flux never joins the two in an argument.
    fn argument(&mut self, ends: &[char], escapes: bool, depth: usize) -> Result<Value, Invalid> {
        if self.rest.starts_with("${") {
            return self.expression(depth + 1);
        }
        let mut text = String::new();
        while !self.rest.starts_with(ends) && !self.rest.starts_with("${") {
            let escaped =
                escapes && ["$$", "\\/", "\\\\"].iter().any(|it| self.rest.starts_with(it));
            let mut chars = self.rest.chars();
            text.push(chars.nth(usize::from(escaped)).ok_or(Invalid)?);
            self.rest = chars.as_str();
        }
        if text.is_empty() { Err(Invalid) } else { Ok(Some(text)) }
    }
}

/// Unlike in a shell, `:?` and `:+` only give a default too.
fn gives_default(operator: &str) -> bool {
    matches!(operator, "=" | ":=" | ":-" | ":?" | ":+")
}

fn apply(operator: &str, value: &str, arguments: &[String]) -> Value {
    let first = arguments.first().map_or("", String::as_str);
    let second = arguments.get(1).map(String::as_str);
    let (initial, tail) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    Some(match (operator, second) {
        _ if gives_default(operator) => arguments.concat(),
        ("^^", _) => value.to_uppercase(),
        (",,", _) => value.to_lowercase(),
        ("^", _) => initial.to_uppercase() + tail,
        (",", _) => initial.to_lowercase() + tail,
        (":", length) => return substring(value, first, length),
        ("/", new) => value.replacen(first, new.unwrap_or(""), 1),
        ("//", Some(new))
            if value.matches(first).count().saturating_mul(new.len()) > MAX_GROWTH =>
        {
            return None;
        }
        ("//", new) => value.replace(first, new.unwrap_or("")),
        ("/#", Some(new)) if value.starts_with(first) => [new, &value[first.len()..]].concat(),
        ("/%", Some(new)) if value.ends_with(first) => {
            [&value[..value.len() - first.len()], new].concat()
        }
        ("#" | "##" | "%" | "%%", _) if value.len() > MAX_TRIMMED => return None,
        ("#" | "##", _) => trim_prefix(value, first, operator == "##").to_owned(),
        // Flux reverses the pattern along with the value, which breaks classes and escapes.
        ("%" | "%%", _) => {
            reversed(trim_prefix(&reversed(value), &reversed(first), operator == "%%"))
        }
        _ => value.to_owned(),
    })
}

/// Counts in bytes. Unknown for a negative length or half a character, which Flux cannot handle.
fn substring(value: &str, offset: &str, length: Option<&str>) -> Value {
    let (Ok(offset), Ok(length)) = (offset.parse::<i64>(), length.map_or(Ok(i64::MAX), str::parse))
    else {
        return Some(value.to_owned());
    };
    let size = i64::try_from(value.len()).ok()?;
    let start = if offset < 0 { size + offset } else { offset }.clamp(0, size);
    let end = start.saturating_add(length).min(size);
    value.get(usize::try_from(start).ok()?..usize::try_from(end).ok()?).map(str::to_owned)
}

fn trim_prefix<'v>(value: &'v str, pattern: &str, longest: bool) -> &'v str {
    // Flux matches as Go's `path.Match` would if `/` were an ordinary character.
    let masked = value.replace('/', "\0");
    let Ok(glob) = Glob::new(&pattern.replace('/', "\0"), Dialect::GoPath) else { return value };
    let mut ends =
        (1..=value.len()).filter(|&end| masked.get(..end).is_some_and(|it| glob.matches(it)));
    &value[if longest { ends.next_back() } else { ends.next() }.unwrap_or(0)..]
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use proptest::prelude::*;
    use proptest::strategy::ValueTree;
    use proptest::test_runner::TestRunner;

    use super::*;

    const SET: [(&str, &str); 3] = [("X", "ab/ab.c"), ("E", ""), ("N", "2")];

    /// `None` where Flux fails to parse the input.
    const CASES: &[(&str, Option<&str>)] = &[
        ("$X $(X) $", Some("$X $(X) $")),
        ("$${X} a$$b $$${N} \\${N}", Some("${X} a$b $2 \\2")),
        ("${U:=d} ${E:-d} ${U=d} ${N:=d} ${U:=}", Some("d d d 2 ")),
        ("${U:=a${E:-${N}}b}", Some("a2b")),
        ("${U:?m} ${U:+m} ${N:+m}", Some("m m 2")),
        ("${#X} ${X:1:2} ${X:${N}} ${X:9} ${X:a}", Some("7 b/ /ab.c  ab/ab.c")),
        ("${X^^} ${X^} ${X,,}", Some("AB/AB.C Ab/ab.c ab/ab.c")),
        ("${X/a/z} ${X//a/} ${X/\\//-}", Some("zb/ab.c b/b.c ab-ab.c")),
        ("${X/#ab/z} ${X/%.c/z}", Some("z/ab.c ab/abz")),
        ("${X#*b} ${X##*b} ${X%b*} ${X%%b*}", Some("/ab.c .c ab/a a")),
        ("${1}${__from}", Some("")),
        ("${X-d}", None),
        ("${a.b}", None),
        ("${a[0]}", None),
        ("${{ x }}", None),
        ("${ X }", None),
        ("${}", None),
        ("${!X}", None),
        ("${@}", None),
        ("${X", None),
        ("${X/a}", None),
    ];

    fn lookup(name: &str) -> Variable<'static> {
        let otherwise = if name == "Q" { Variable::Unknown } else { Variable::Unset };
        SET.iter().find(|(key, _)| *key == name).map_or(otherwise, |(_, it)| Variable::Set(it))
    }

    fn expanded(text: &str) -> Option<String> {
        expand(text, lookup).ok().map(|expanded| expanded.text)
    }

    fn generated(count: usize) -> Vec<String> {
        let expression =
            r"\$\{#?[XENU](:|:=|=|##?|%%?|/[/#%]?|\^\^?|,)?([ab1*/:$\\]|\$\{N\}){0,4}\}";
        let strategy = prop::collection::vec(prop_oneof![4 => expression, 1 => "[$é{}]"], 1..3);
        let mut runner = TestRunner::deterministic();
        (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current().concat()).collect()
    }

    #[test]
    fn expands_as_flux_does() {
        for (input, output) in CASES {
            assert_eq!(expanded(input).as_deref(), *output, "{input}");
        }
    }

    #[test]
    fn what_depends_on_an_unknown_variable_stays() {
        let text = expanded("${Q:=d} ${U:=a${Q}} ${N:=${Q}} ${X#${Q}}");
        assert_eq!(text.unwrap(), "${Q:=d} ${U:=a${Q}} 2 ${X#${Q}}");
    }

    #[test]
    fn points_at_undefined_variables_and_faults() {
        let undefined = expand("${U^^} ${E} ${Q} ${V:=${W}}", lookup).unwrap().undefined;
        assert_eq!(undefined, [(0..6, "U".to_owned()), (22..26, "W".to_owned())]);
        assert_eq!(expand("a ${{ x }} b", lookup), Err(2..10));
        assert_eq!(expand("a ${X\nb}", lookup), Err(2..5));
    }

    #[test]
    fn nesting_and_growth_are_bounded() {
        assert_eq!(expanded(&("${U:=".repeat(100_000) + &"}".repeat(100_000))), None);
        let growing = "${X//a/".repeat(60) + "a" + &"}".repeat(60);
        assert_eq!(expanded(&growing), Some(growing));
    }

    #[test]
    fn every_range_is_an_expression() {
        for input in generated(500) {
            let ranges = match expand(&input, lookup) {
                Ok(expanded) => expanded.undefined.into_iter().map(|(range, _)| range).collect(),
                Err(range) => vec![range],
            };
            assert!(ranges.into_iter().all(|range| input[range].starts_with("${")), "{input}");
        }
    }

    #[test]
    #[ignore = "needs flux"]
    fn agrees_with_flux() {
        for input in CASES.iter().map(|(input, _)| (*input).to_owned()).chain(generated(200)) {
            let mut flux = Command::new("flux");
            flux.arg("envsubst").envs(SET).env_remove("U");
            flux.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
            let mut flux = flux.spawn().unwrap();
            flux.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
            let output = flux.wait_with_output().unwrap();
            let text = String::from_utf8(output.stdout).unwrap();
            let theirs = output.status.success().then(|| text.trim_end_matches('\n'));
            assert_eq!(expanded(&input).as_deref(), theirs, "{input}");
        }
    }
}
