//! "Did you mean" suggestions.

/// No name is this long, and the distance takes quadratic time.
const LONGEST_NAME: usize = 512;

/// Slips of the finger between two words, not counting letter case.
fn slips(a: &str, b: &str, most: usize) -> Option<usize> {
    if a.len().abs_diff(b.len()) > most || a.len() > LONGEST_NAME {
        return None;
    }
    Some(strsim::osa_distance(&a.to_lowercase(), &b.to_lowercase())).filter(|&count| count <= most)
}

/// Whether two different words are at most one slip apart.
pub fn is_near(a: &str, b: &str) -> bool {
    a != b && slips(a, b, 1).is_some()
}

/// The candidate that `word` most likely stands for, if one is close enough for its length.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let most = (word.len() / 4).clamp(1, 3);
    let scored = candidates.into_iter().filter(|candidate| *candidate != word);
    let scored = scored.filter_map(|candidate| Some((slips(word, candidate, most)?, candidate)));
    scored.min().map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_what_is_close() {
        assert_eq!(nearest("pruned", ["force", "prune"]), Some("prune"));
        assert_eq!(nearest("PRESYNC", ["Sync", "PreSync"]), Some("PreSync"));
        assert_eq!(nearest("web", ["api", "db"]), None);
    }
}
