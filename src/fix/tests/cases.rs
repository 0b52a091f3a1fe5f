use super::*;

/// Each case holds with either line end.
#[track_caller]
fn check(edits: &[Edit], cases: &[(&str, &str)]) {
    for (marked, expected) in cases {
        for end in ["\n", "\r\n"] {
            let plan = plan_marked("a.yaml", &marked.replace('\n', end), edits);
            assert!(plan.skipped.is_empty(), "{marked:?}: {:?}", plan.skipped);
            assert_eq!(plan.files[0].text, expected.replace('\n', end), "{marked:?}");
        }
    }
}

#[track_caller]
fn refuses(edit: Edit, marked: &str, reason: &str) {
    let plan = plan_marked("a.yaml", marked, &[edit]);
    assert!(plan.files.is_empty(), "{marked:?}");
    assert!(plan.skipped[0].reason.contains(reason), "{marked:?}: {:?}", plan.skipped);
}

fn replace(text: &str) -> Edit {
    Edit::Replace(text.into())
}

fn rename(text: &str) -> Edit {
    Edit::RenameKey(text.into())
}

#[test]
fn a_field_goes_with_its_punctuation() {
    check(
        &[Edit::RemoveField],
        &[
            ("a: 1\n# above\n«b»: 2 # own\n\nc: 3", "a: 1\n# above\n\nc: 3"),
            ("a: 1\nb: «2»", "a: 1\n"),
            ("a: 1\n«b»:\nc: 3\n", "a: 1\nc: 3\n"),
            ("a: 1\nb«»:\nc: 3\n", "a: 1\nc: 3\n"),
            ("«a»: |\n  x\n«b»: |\nc: 3\n", "c: 3\n"),
            ("«a»: 1\na: 2\n", "a: 2\n"),
            ("- «a»: 1\n  «b»: 2\n  c: 3\n", "- c: 3\n"),
            ("- «a»: 1\n  # c\n  b: 2\n", "-\n  # c\n  b: 2\n"),
            ("l:\n- «a»\n- - «b»\n  - c\n", "l:\n- - c\n"),
            ("{«a»: 1, b: 2, «c»: 3, «d»: 4}", "{b: 2}"),
            ("l: [ a, !!str «b», c, «d» ]", "l: [ a, c ]"),
            ("{\n  \"a\": 1,\n  «\"b\"»: [2]\n}\n", "{\n  \"a\": 1\n}\n"),
        ],
    );
}

#[test]
fn what_is_left_empty_goes_unless_that_means_something() {
    check(
        &[Edit::RemoveField],
        &[
            ("m:\n  n: 1\n  a:\n    # why\n    «k»: v\n", "m:\n  n: 1\n    # why\n"),
            ("- a:\n    # why\n    «k»: v\n  b: 1\n", "-\n    # why\n  b: 1\n"),
            ("n: 1\ns:\n  l:\n  - «x»\n", "n: 1\ns:\n  l: []\n"),
            ("n: 1\nautomated: # on\n  «prune»: true\n", "n: 1\nautomated: {} # on\n"),
            ("n: 1\npodSelector: { m: {«a»: b} }\n", "n: 1\npodSelector: {}\n"),
            ("kind: Component\npatches:\n- «x»\n", "kind: Component\npatches: []\n"),
            ("n: 1\nvalues:\n  l:\n  - «x»\n", "n: 1\nvalues:\n  l: []\n"),
            ("values: |\n  «a»: b\n", "values: |\n  {}\n"),
        ],
    );
}

#[test]
fn patches_lose_whole_operations() {
    check(
        &[Edit::RemoveField],
        &[
            (
                "n: 1\npatches:\n- target: {kind: A}\n  patch: |-\n    - op: add\n      path: /a\n      value: «true»\n",
                "n: 1\npatches: []\n",
            ),
            (
                "- patch: '[{op: add, path: /a/«b», value: 1}, {op: remove, path: /c}]'\n",
                "- patch: '[{op: remove, path: /c}]'\n",
            ),
            ("- patch: \"kind: A\\nspec:\\n  «suspend»: true\\n\"\n", "- patch: \"kind: A\\n\"\n"),
            (
                "- op: add\n  path: /a\n  value:\n    «k»: v\n",
                "- op: add\n  path: /a\n  value: {}\n",
            ),
        ],
    );
    refuses(Edit::RemoveField, "- {op: add, path: /a, value: «1»}\n", "nothing in it");
    refuses(replace("x"), "patch: «'a: b'»\n", "not typed here");
}

#[test]
fn patterns_go_from_lists_and_braces() {
    check(
        &[Edit::RemovePattern],
        &[
            ("ignore: |\n  # c\n  «*.md»\n  /x\n", "ignore: |\n  # c\n  /x\n"),
            ("ignore: |-\n  /x\n  «/y»\n", "ignore: |-\n  /x\n"),
            ("n: 1\nignore: |\n  «/x»\n  «/y»\n", "n: 1\n"),
            ("ignore: \"«/x»\\n/y\"\n", "ignore: \"/y\"\n"),
            ("exclude: '{«a»,«b»,c, «d»}'\n", "exclude: '{c}'\n"),
            ("exclude: x{a,b{«c»,d}}\n", "exclude: x{a,b{d}}\n"),
            ("n: 1\ndirectory:\n  exclude: «'a'»\n", "n: 1\n"),
        ],
    );
    refuses(Edit::RemovePattern, "include: '{«a»}'", "no other alternative");
    refuses(Edit::RemovePattern, "n: 1\ninclude: a,«b»", "not typed here");
    let edits = [Edit::RemovePattern, replace("/b")];
    let plan = plan_marked(".sourceignore", "«*.a»\r\n«./b»\r\n[c", &edits);
    assert_eq!(plan.files[0].text, "/b\r\n[c");
}

#[test]
fn keys_are_renamed_in_maps_and_pointers() {
    check(
        &[rename("x.io/k")],
        &[
            ("«a»: 1 # c\n", "x.io/k: 1 # c\n"),
            ("{«'a'»: 1}", "{'x.io/k': 1}"),
            (
                "- {op: add, path: \"/m/«a~1b»\", value: 1}",
                "- {op: add, path: \"/m/x.io~1k\", value: 1}",
            ),
        ],
    );
    check(&[rename("b"), Edit::RemoveField], &[("«a»: 1\n«b»: 2\n", "b: 1\n")]);
    refuses(rename("b"), "«a»: 1\nb: 2\n", "already has");
    refuses(rename("b"), "x: &x {b: 1}\ny: {<<: *x, «a»: 2}\n", "already has");
}

#[test]
fn new_text_keeps_the_style_and_stays_a_string() {
    check(
        &[replace("true")],
        &[
            ("a: «ture»", "a: \"true\""),
            ("a: «false»", "a: true"),
            ("a: «'x'»", "a: 'true'"),
            ("a«»:\n", "a: \"true\"\n"),
            ("a: Prune=«é»,é", "a: Prune=true,é"),
            ("a: |\n  «x»\nb: 1\n", "a: |-\n  true\nb: 1\n"),
        ],
    );
    check(
        &[replace("*'\"")],
        &[
            ("a: «x»/y", "a: \"*'\\\"/y\""),
            ("a: '{x, «y»}'", "a: '{x,*''\"}'"),
            ("a: \"\\u00e9 «x»\"", "a: \"\\u00e9 *'\\\"\""),
            ("ignore: |\n  «x»\n", "ignore: |\n  *'\"\n"),
        ],
    );
    check(&[replace("x")], &[("{\"a\": «1»}", "{\"a\": \"x\"}")]);
    check(&[Edit::ReplaceUnquoted("true".into())], &[("a: «\"true\"» # c", "a: true # c")]);
    check(
        &[Edit::Quote],
        &[("a: «1.10» # c", "a: \"1.10\" # c"), ("patch: \"a: «on»\"", "patch: \"a: \\\"on\\\"\"")],
    );
}

#[test]
fn shared_values_change_only_when_every_place_is_at_fault() {
    check(
        &[Edit::RemoveField],
        &[
            ("- {n: 1, s: &s «true»}\n- {n: 2, s: *s}\n", "- {n: 1}\n- {n: 2}\n"),
            ("- a: &a\n    «k»: v\n- a: {<<: *a}\n", "- a: &a {}\n- a: {<<: *a}\n"),
            ("a: &t true\n«b»: *t\n", "a: &t true\n"),
        ],
    );
    check(
        &[Edit::Quote],
        &[(
            "labels: {a: &v «1»}\nannotations: {b: *v}",
            "labels: {a: &v \"1\"}\nannotations: {b: *v}",
        )],
    );
    refuses(Edit::Quote, "labels: {a: &v «1»}\nreplicas: *v\n", "anchor");
    refuses(Edit::RemoveField, "«suspend»: &t true\nprune: *t\n", "anchor");
    refuses(Edit::RemoveField, "«a»: {b: &t 1}\nc: *t\n", "anchor");
    refuses(Edit::RemoveField, "a: &a {k: 1}\nb: {<<: *a, «k»: 2}\n", "merge key");
}

#[test]
fn some_files_are_left_alone() {
    refuses(Edit::Quote, "a: «1»\n---\nsops: {mac: x}\n", "SOPS");
    refuses(Edit::Quote, "a: «1»\nb: [\n", "does not parse");
    for (bytes, earlier) in [(&b"a: 1"[..], true), (b"a: 1 # \xe9", false)] {
        let target = Source::decode("a.yaml", bytes, earlier).span(3..4);
        let plan = plan(&[fix(target, Edit::Quote)]);
        assert_eq!((plan.files.len(), plan.skipped.len()), (0, 1));
    }
}

#[test]
fn a_fix_that_fails_does_not_hold_back_the_others() {
    // Without `c`, the blank line would become part of `b`.
    let plan =
        plan_marked("a.yaml", "«a»: 1\nb: |+\n  x\n«c»: 1\n\n«d»: 1\n", &[Edit::RemoveField]);
    assert_eq!((&*plan.files[0].text, plan.files[0].fixes), ("b: |+\n  x\nc: 1\n\n", 2));
    assert_eq!(plan.skipped[0].span.text(), "c");

    let target = Source::new("a.yaml", "a: 1").span(3..4);
    let edits = [replace("2"), Edit::Quote, replace("2"), replace("3")];
    let plan = super::plan(&edits.map(|edit| fix(target, edit)));
    assert_eq!((&*plan.files[0].text, plan.skipped.len()), ("a: \"2\"", 1));
}

#[test]
fn many_fixes_take_linear_time() {
    let many =
        |item: &str| (0..10_000).map(|n| item.replace('N', &n.to_string())).collect::<String>();
    for (edit, marked) in [
        (Edit::RemoveField, many("«aN»: 1\nbN: 1\n")),
        (Edit::RemoveField, format!("{{{}\"z\":1}}", many("«\"aN\"»:{\"b\":1},"))),
        (Edit::Quote, format!("patch: |\n{}", many("  aN: «1»\n"))),
        (Edit::RemovePattern, format!("ignore: |\n{}", many("  «/aN»\n  /bN\n"))),
    ] {
        let plan = plan_marked("a.yaml", &marked, &[edit]);
        assert_eq!(plan.files[0].fixes, 10_000);
        assert!(plan.files[0].diff().contains("a9999"));
    }
}
