//! What the author of a pattern that matches nothing may have meant.

use super::{Dialect, Glob};

/// Forms that the author may have meant, likeliest first. Each compiles, and differs from `pattern`.
pub fn near_forms(pattern: &str, dialect: Dialect) -> Vec<String> {
    let has_braces = matches!(dialect, Dialect::Argo | Dialect::Doublestar);
    let text = tidy(pattern);
    let mends: &[fn(&str) -> String] = match dialect {
        Dialect::Argo => &[
            |text| contents(text, "*", false),
            |text| contents(text, "*", true),
            |text| text.replace("**/", ""),
            |text| text.replace("[^", "[!"),
            swap_extension,
            forward_slashes,
            |text| format!("*/{text}"),
            |text| format!("*/{}", contents(text, "*", true)),
        ],
        Dialect::GoPath => &[
            |text| text.trim_end_matches('/').to_owned(),
            |text| text.replace("[!", "[^"),
            |text| text.replace("**/", ""),
            |text| text.trim_end_matches('*').trim_end_matches('/').to_owned(),
            forward_slashes,
            |text| format!("*/{}", text.trim_end_matches('/')),
        ],
        Dialect::Pathspec => &[
            |text| text.replace("**/", ""),
            |text| contents(text, "*", false),
            swap_extension,
            forward_slashes,
            |text| format!("*/{text}"),
        ],
        Dialect::Doublestar => &[
            |text| contents(text, "**", false),
            |text| contents(text, "**", true),
            spell_out_double_stars,
            swap_extension,
            forward_slashes,
            |text| format!("**/{text}"),
        ],
    };
    let list = if has_braces { list_items(text) } else { vec![text] };
    let list: Vec<_> = list.into_iter().map(unrooted).collect();
    let mended = |mend: &fn(&str) -> String| {
        let items: Vec<_> = list.iter().map(|item| mend(item)).collect();
        if items.len() == 1 { items.concat() } else { format!("{{{}}}", items.join(",")) }
    };
    let unchanged: fn(&str) -> String = trim_alternatives;
    // A space may be part of a name, so the text is also tried whole.
    let whole = trim_alternatives(unrooted(text));
    let forms = [whole, mended(&unchanged)].into_iter().chain(mends.iter().map(mended));
    distinct(pattern, forms.filter(|form| !text.is_empty() && Glob::new(form, dialect).is_ok()))
}

pub(super) fn distinct(original: &str, forms: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for form in forms {
        if form != original && !form.is_empty() && !kept.contains(&form) {
            kept.push(form);
        }
    }
    kept
}

/// Without the space and the quotes around it.
pub(super) fn tidy(text: &str) -> &str {
    let text = text.trim();
    let unquoted = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    unquoted('"').or_else(|| unquoted('\'')).unwrap_or(text)
}

fn unrooted(text: &str) -> &str {
    text.trim_start_matches("./").trim_start_matches('/')
}

/// The items of `a,b`, `a b`, `a|b` or `{a, b}`. Text with other braces is one item.
fn list_items(text: &str) -> Vec<&str> {
    let inside = [('{', '}'), ('(', ')')]
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(text);
    if inside.contains(['{', '}']) {
        return vec![text];
    }
    let items = inside.split([',', ';', '|', ' ', '\t', '\r', '\n']).map(tidy);
    let items: Vec<_> = items.filter(|item| !item.is_empty()).collect();
    if items.is_empty() { vec![text] } else { items }
}

fn trim_alternatives(text: &str) -> String {
    ["{", ",", "}"].iter().fold(text.to_owned(), |text, mark| {
        text.split(mark).map(str::trim).collect::<Vec<_>>().join(mark)
    })
}

/// Everything under `text`, if it ends in a slash or, with `guess`, has no extension.
fn contents(text: &str, all: &str, guess: bool) -> String {
    let last = text.rsplit('/').next().unwrap_or_default();
    let is_folder =
        last.is_empty() || (guess && !last.trim_start_matches('.').contains(['.', '*']));
    if is_folder { format!("{}/{all}", text.trim_end_matches('/')) } else { text.to_owned() }
}

/// `a/**.yaml` as `a/**/*.yaml`.
pub(super) fn spell_out_double_stars(text: &str) -> String {
    let spell = |segment: &str| match segment.strip_prefix("**") {
        Some("") => segment.to_owned(),
        Some(rest) => format!("**/*{}", rest.trim_start_matches('*')),
        None => segment.replace("**", "*"),
    };
    text.split('/').map(spell).collect::<Vec<_>>().join("/")
}

pub(super) fn swap_extension(text: &str) -> String {
    [(".yml", ".yaml"), (".yaml", ".yml")]
        .iter()
        .find_map(|(from, to)| Some([text.strip_suffix(from)?, to].concat()))
        .unwrap_or_else(|| text.to_owned())
}

pub(super) fn forward_slashes(text: &str) -> String {
    text.replace('\\', "/")
}
