//! Fills the `{placeholders}` of a rule's sentences.

/// The text with each `{name}` or `{name|shell}` filled in, or the first name that has no value.
/// Other braces, and those after `$` or `{`, are ordinary text.
pub fn fill<'t>(
    template: &'t str,
    value_of: &mut impl FnMut(&str) -> Option<String>,
) -> Result<String, &'t str> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.|".contains(c))
    };
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('{') {
        filled.push_str(before);
        let is_text = template[..template.len() - after.len() - 1].ends_with(['$', '{']);
        let Some((placeholder, after)) =
            after.split_once('}').filter(|(name, _)| is_name(name) && !is_text)
        else {
            filled.push('{');
            rest = after;
            continue;
        };
        let name = placeholder.trim_end_matches("|shell");
        let value = value_of(name).ok_or(name)?;
        filled.push_str(&if name == placeholder { value } else { shell_word(&value) });
        rest = after;
    }
    Ok(filled + rest)
}

/// `text` as one word of a POSIX shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty()
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=@".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_placeholders_are_filled() {
        let mut value_of = |name: &str| (name == "a").then(|| "it's $(x)".to_owned());
        assert_eq!(
            fill("{a} ${a} {} {\"k\":{a|shell}}", &mut value_of).unwrap(),
            r#"it's $(x) ${a} {} {"k":'it'\''s $(x)'}"#
        );
        assert_eq!(fill("{a} {b}", &mut value_of), Err("b"));
    }
}
