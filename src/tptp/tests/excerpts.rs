//! The excerpts against which a proof from a cached library is checked.

use crate::tptp::source_check::read_excerpt;
use crate::tptp::{Reader, SourceFile};

/// Returns the input names of the excerpt with the axioms `a` and `'b c'` of the included `text`.
fn list_excerpt_names(text: &str) -> Option<String> {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("all.ax"), text).unwrap();
    let problem_text = "include('all.ax').".to_owned();
    let file = SourceFile::parse(&directory.path().join("x.p"), problem_text).unwrap();
    let (_, excerpt) = read_excerpt(&Reader::default(), &file, &["a", "'b c'"])?;
    let names: Vec<&str> = excerpt.inputs.iter().map(|input| &*input.name).collect();
    Some(names.join(" "))
}

#[test]
fn excerpt_has_goals_and_named_axioms() {
    for (text, expected) in [
        (
            "fof(x, axiom, p). fof('a', axiom, q). fof(y, lemma, r). % end",
            "a",
        ),
        (
            "fof(x, axiom, p).fof('b c', axiom, q).fof(g, conjecture, r).",
            "'b c' g",
        ),
        (
            "fof(x, axiom, p(1.5)). cnf(g, negated_conjecture, p(a)).",
            "g",
        ),
        ("fof(x, axiom, 'p). fof(a, axiom, q). ').", ""),
        ("fof(x, axiom, p(\"). fof(a, axiom, q). \")).", ""),
        ("fof(x, axiom, p % ). fof(a, axiom, q).\n).", ""),
        ("fof(x, axiom, p /* ). fof(a, axiom, q). */ ).", ""),
        (
            "thf(t, type, p: $o). thf(x, axiom, ~p). thf(a, axiom, p).",
            "a",
        ),
    ] {
        assert_eq!(
            list_excerpt_names(text).as_deref(),
            Some(expected),
            "{text}"
        );
    }
}

#[test]
fn excerpt_is_refused_if_an_omitted_axiom_may_declare_a_symbol() {
    for text in [
        "tff(x, axiom, c & d). tff(a, axiom, c != d).",
        "tff(x, axiom, c & d). fof(a, axiom, c != d).",
    ] {
        assert_eq!(list_excerpt_names(text), None, "{text}");
    }
}
