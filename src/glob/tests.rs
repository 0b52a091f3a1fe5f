use proptest::prelude::*;

use super::Dialect::{Argo, Doublestar, GoPath, Pathspec};
use super::*;

const DIALECTS: [Dialect; 4] = [Argo, GoPath, Pathspec, Doublestar];

/// Rows are a pattern, paths that it matches and paths that it does not.
fn check(dialect: Dialect, rows: &[(&str, &str, &str)]) {
    for (pattern, hits, misses) in rows {
        let glob = Glob::new(pattern, dialect).unwrap();
        for path in hits.split_whitespace() {
            assert!(glob.matches(path), "{pattern} misses {path}");
        }
        for path in misses.split_whitespace() {
            assert!(!glob.matches(path), "{pattern} matches {path}");
        }
    }
}

#[test]
fn argo_directory_patterns() {
    check(
        Argo,
        &[
            ("*.yaml", "a.yaml d/e/a.yaml", "a.yml a.YAML"),
            ("**.yaml", "a.yaml d/e/a.yaml", ""),
            ("d?a", "d/a déa", "da"),
            ("**/*.yaml", "d/a.yaml d/e/a.yaml", "a.yaml"),
            ("*/a.yaml", "d/a.yaml d/e/a.yaml", "a.yaml"),
            ("a.yaml", "a.yaml", "d/a.yaml"),
            ("d/*", "d/a.yaml d/e/a.yaml", "x/d/a.yaml"),
            ("d/**", "d/a.yaml d/e/a.yaml", "x/d/a.yaml"),
            ("d/**/*.yaml", "d/e/a.yaml", "d/a.yaml"),
            ("d/**/a.yaml", "d/e/a.yaml d/a.yaml", "a.yaml"),
            ("{d/**/a.yaml,x}", "d/a.yaml x", ""),
            ("{d,e}/**/a.yaml", "d/e/a.yaml", "d/a.yaml"),
            ("d", "", "d/a.yaml"),
            ("d/", "", "d/a.yaml"),
            ("./a.yaml", "", "a.yaml"),
            ("/a.yaml", "", "a.yaml"),
            ("{a.yaml,b.yml}", "a.yaml b.yml", "b.yaml"),
            ("*.{yaml,yml}", "a.yaml d/b.yml", "a.json"),
            ("{a,b{c,}}", "a bc b", "c"),
            ("{a,b", "a b", "{a,b"),
            ("{a.yaml, b.yml}", "a.yaml", "b.yml"),
            ("a.yaml,b.yml", "a.yaml,b.yml", "a.yaml b.yml"),
            ("a.yaml b.yml", "", "a.yaml b.yml"),
            ("a.yaml\n", "", "a.yaml"),
            ("!a.yaml", "!a.yaml", "a.yaml b.yaml"),
            ("(a|b).yaml", "", "a.yaml"),
            ("[!a]", "b ^", "a"),
            ("[^a]", "^ a", "b"),
            ("[a-c]", "b", "- d"),
            ("{[,],\\{}", ", {", "["),
        ],
    );
    for pattern in ["[a", "[]", "[a-z0-9]", "[z-a]", "{a,[b}"] {
        assert!(Glob::new(pattern, Argo).is_err(), "{pattern}");
    }
}

#[test]
fn go_path_patterns() {
    check(
        GoPath,
        &[
            ("apps/*", "apps/a apps/.a", "apps apps/a/b"),
            ("apps/**", "apps/a", "apps/a/b"),
            ("*/*x", "a/x a/xx", "a/b/x"),
            ("a?b", "aéb", "a/b"),
            ("{a,b}", "{a,b}", "a"),
            ("./x", "", "x"),
            ("x/", "", "x"),
            ("x", "x", "x/y"),
            ("[^b]", "a", "b"),
            ("[!b]", "! b", "a"),
            ("[a-c0-9\\]]", "b 5 ]", "d"),
        ],
    );
    for pattern in ["[a", "[]a]", "[a-]", "a\\"] {
        assert!(Glob::new(pattern, GoPath).is_err(), "{pattern}");
    }
}

#[test]
fn pathspecs() {
    check(
        Pathspec,
        &[
            ("c/*.json", "c/k.json c/d/k.json", "k.json"),
            ("c/**/k.json", "c/d/k.json", "c/k.json"),
            ("c/{a,b}.json", "", "c/a.json"),
            ("./c//d/../k.json", "c/k.json", ""),
            ("c", "c c/d/k.json", "cd/k.json"),
            ("c/", "c/k.json", "c"),
            ("c?", "cd", "cd/k.json"),
            (".", "a c/k.json", ""),
            ("[!a][^a][[:digit:]x-]", "bb1 bb-", "ab1 ba1 bbb"),
            ("[a", "[a", "a"),
        ],
    );
    for pattern in ["/c", "../c", ""] {
        assert!(Glob::new(pattern, Pathspec).is_err(), "{pattern}");
    }
}

#[test]
fn doublestar_patterns() {
    check(
        Doublestar,
        &[
            ("c/*.json", "c/k.json", "c/d/k.json"),
            ("c/**/k.json", "c/k.json c/d/e/k.json", "ck.json"),
            ("**/k", "k c/k", "ck"),
            ("c/**", "c c/d/k", "cd"),
            ("c/**.json", "c/k.json", "c/d/k.json"),
            ("{a,b{c,}}/k", "a/k bc/k b/k", "c/k"),
        ],
    );
    assert!(Glob::new("{a", Doublestar).is_err());
}

#[test]
fn alternatives_match_only_through_themselves() {
    let pattern = "d/{a,b{c, e}}.{x,y";
    let found = alternatives(pattern);
    let found: Vec<_> = found.iter().map(|(at, only)| (&pattern[at.clone()], &**only)).collect();
    let expected = [
        ("a", "d/a.{x,y"),
        ("b{c, e}", "d/b{c, e}.{x,y"),
        ("c", "d/bc.{x,y"),
        (" e", "d/b e.{x,y"),
        ("x", "d/{a,b{c, e}}.x"),
        ("y", "d/{a,b{c, e}}.y"),
    ];
    assert_eq!(found, expected);
    assert!(alternatives("a,b\\{[{]").is_empty());
}

#[test]
fn the_first_near_form_that_matches_is_the_cure() {
    for (dialect, pattern, path, cure) in [
        (Argo, "./a.yaml", "a.yaml", "a.yaml"),
        (Argo, "/a b.yaml", "a b.yaml", "a b.yaml"),
        (Argo, "d/", "d/a.yaml", "d/*"),
        (Argo, "./d", "d/a.yaml", "d/*"),
        (Argo, "d", "x/d/a.yaml", "*/d/*"),
        (Argo, "a.yaml, ./b.yml", "b.yml", "{a.yaml,b.yml}"),
        (Argo, "a.yaml b.yml", "b.yml", "{a.yaml,b.yml}"),
        (Argo, "*.{yaml, yml}", "b.yml", "*.{yaml,yml}"),
        (Argo, "a.yaml\n", "a.yaml", "a.yaml"),
        (Argo, "**/*.yaml", "a.yaml", "*.yaml"),
        (Argo, "a.yaml", "d/a.yaml", "*/a.yaml"),
        (Argo, "[^a].yaml", "b.yaml", "[!a].yaml"),
        (Argo, "*.yml", "b.yaml", "*.yaml"),
        (GoPath, "./apps/*/", "apps/a", "apps/*"),
        (GoPath, "apps/[!a]", "apps/b", "apps/[^a]"),
        (Pathspec, "/c/**/k.json", "c/k.json", "c/k.json"),
        (Doublestar, "c/**.json", "c/d/k.json", "c/**/*.json"),
    ] {
        let forms = near_forms(pattern, dialect);
        let first = forms.iter().find(|form| Glob::new(form, dialect).unwrap().matches(path));
        assert_eq!(first.map(String::as_str), Some(cure), "{pattern}: {forms:?}");
    }
}

fn is_ignored(lines: &str, path: &str) -> bool {
    let patterns = lines.split('\n').filter_map(|line| IgnorePattern::parse(line, ""));
    patterns.rev().find(|it| it.matches(path, false)).is_some_and(|it| !it.is_negated())
}

#[test]
fn flux_ignores_as_go_git_does() {
    for (lines, ignored, kept) in [
        ("a/\n!a/keep.yaml", "a/b.yaml x/a/b.yaml", "a/keep.yaml a"),
        ("/*\n!/a/b", "x a/c", "a/b/c.yaml"),
        ("*.yaml\n!a/", "x.yaml", "a/x.yaml"),
        ("*\n!*/", "x.yaml", "a/x.yaml"),
        ("f[!1].yaml", "f1.yaml", "f2.yaml"),
        ("f[^1].yaml", "f2.yaml", "f1.yaml"),
        ("f[[:digit:]]", "", "f1"),
        ("a/**.yaml", "", "a/b.yaml a/b/c.yaml"),
        ("**.yaml", "a/b.yaml", ""),
        ("**/a/b/d.yaml", "a/b/d.yaml x/a/b/d.yaml", "a/x/a/b/d.yaml"),
        ("x/**", "x x/a", "a/x"),
        ("./x\nx # note\n x\nX\n\u{feff}x\n[x", "", "x"),
        ("x  \n\\#y\nz\r\n#w", "x #y z", "#w"),
    ] {
        for path in ignored.split_whitespace() {
            assert!(is_ignored(lines, path), "{lines:?} keeps {path}");
        }
        for path in kept.split_whitespace() {
            assert!(!is_ignored(lines, path), "{lines:?} ignores {path}");
        }
    }
}

#[test]
fn an_ignore_pattern_is_scoped_to_its_folder() {
    let pattern = IgnorePattern::parse("/x/", "a").unwrap();
    assert!(pattern.matches("a/x", true) && pattern.matches("a/x/f", false));
    assert!(!pattern.matches("a/x", false) && !pattern.matches("ab/x", true));
    assert!(!IgnorePattern::parse("*", "a").unwrap().matches("a", true));
}

#[test]
fn faulty_ignore_lines_have_cures() {
    for (line, is_malformed, cure) in [
        ("!./x", false, "!/x"),
        ("x # note", false, "x"),
        (" !x", false, "!x"),
        ("a/**.yaml", true, "a/**/*.yaml"),
        ("f[!1]", false, "f[^1]"),
        ("[x/", true, "[x"),
    ] {
        assert_eq!(IgnorePattern::parse(line, "").unwrap().is_malformed(), is_malformed, "{line}");
        assert_eq!(IgnorePattern::near_forms(line)[0], cure);
    }
}

#[test]
fn hard_patterns_end_quickly() {
    let path = "a".repeat(500);
    for dialect in DIALECTS {
        for pattern in ["*a".repeat(100) + "b", "{a,b}".repeat(60), "{".repeat(8000)] {
            assert!(!Glob::new(&pattern, dialect).is_ok_and(|glob| glob.matches(&path)));
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_is_a_pattern_or_an_error(
        pattern in r"[aé/*?\[\]{},!^\\ .#:-]{0,12}",
        path in "[aé/]{0,6}",
    ) {
        for dialect in DIALECTS {
            let _ = Glob::new(&pattern, dialect).map(|glob| glob.matches(&path));
            prop_assert!(!near_forms(&pattern, dialect).contains(&pattern));
        }
        prop_assert!(alternatives(&pattern).into_iter().all(|(at, _)| pattern.get(at).is_some()));
        prop_assert!(!IgnorePattern::near_forms(&pattern).contains(&pattern));
        let ignore = IgnorePattern::parse(&pattern, "");
        prop_assert!(!ignore.is_some_and(|it| it.matches(&path, true) && it.is_malformed()));
    }

    #[test]
    fn wildcards_agree_with_a_regex(pattern in "[aé/*?]{0,6}", path in "[aé/]{0,6}") {
        for (syntax, any) in [(Syntax::Go, "[^/]"), (Syntax::Gobwas, ".")] {
            let regex = pattern.replace('?', any).replace('*', &format!("{any}*"));
            let expected = regex::Regex::new(&format!("^{regex}$")).unwrap().is_match(&path);
            prop_assert_eq!(Wildcard::new(&pattern, syntax).unwrap().matches(&path), expected);
        }
    }
}
