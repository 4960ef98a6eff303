//! An error has the right status and location, and its message names the mistake.

use super::read_text;
use crate::logic::TermBank;
use crate::tptp::Status;

/// Asserts that each text of `cases` gives `expected_status` and the message beside it.
#[track_caller]
fn assert_errors(expected_status: Status, cases: &[(&str, &str)]) {
    for (text, expected_message) in cases {
        let error = read_text(&mut TermBank::new(), text).expect_err(text);
        assert!(
            error.to_string().contains(expected_message),
            "{text} gave {error}"
        );
        assert_eq!(error.status, expected_status, "{text}");
    }
}

#[test]
fn reports_syntax_errors() {
    assert_errors(
        Status::SyntaxError,
        &[
            (
                "fof(a, axiom, p).\nfof(b, axiom, q &).",
                "x.p:2:18: expected a formula or term, found `)`",
            ),
            (
                "fof(a, axiom, p & q | r).",
                "x.p:1:21: TPTP has no precedence",
            ),
            (
                "fof(a, axiom, p => q => r).",
                "x.p:1:22: TPTP has no precedence",
            ),
            ("fof(a, conjeture, p).", "x.p:1:8: unknown role `conjeture`"),
            (
                "fof(a, axiom, p)",
                "x.p:1:17: expected `.`, but the file ends here",
            ),
            (
                "fof(a, axiom, a == b).",
                "x.p:1:17: expected `)`, found `==`",
            ),
            ("{\"json\": 1}", "x.p:1:1: expected `cnf`"),
            (
                "/* fof(a, axiom, p).",
                "x.p:1:1: this comment is never closed",
            ),
            ("fof('é', axiom, 'p).", "x.p:1:17: this quoted name"),
            (
                "fof(a, axiom, p => q & r | s).",
                "x.p:1:26: TPTP has no precedence",
            ),
            (
                "fof(a, axiom, p => q & r => s).",
                "x.p:1:26: TPTP has no precedence",
            ),
            (
                "fof(a, axiom, p & q <=> r => s).",
                "x.p:1:27: TPTP has no precedence",
            ),
            (
                "fof(a, axiom, ![X]: Valve(X)).",
                "x.p:1:21: `Valve` starts with a capital letter, so it is a variable",
            ),
            (
                "fof(Rule, axiom, p).",
                "x.p:1:5: expected a formula name, but `Rule` starts with a capital",
            ),
            (
                "tff(a, type, Valve: $i).",
                "x.p:1:14: `Valve` starts with a capital letter",
            ),
            (
                "fof(a, axiom, is-part-of(a, b)).",
                "the name `is-part-of` contains a hyphen: write `is_part_of`",
            ),
            (
                "fof(rule-1, axiom, p).",
                "the name `rule-1` contains a hyphen: write `rule_1`",
            ),
            (
                "fof(a, axiom, p->q).",
                "x.p:1:16: `->` is not a TPTP operator: write `=>`",
            ),
            (
                "fof(a, axiom, p <-> q).",
                "x.p:1:17: `<->` is not a TPTP operator: write `<=>`",
            ),
            (
                "fof(a, axiom, p).\r\n\rfof(b, axiom, &).",
                "x.p:3:15: expected a formula",
            ),
        ],
    );
}

#[test]
fn reports_type_errors() {
    assert_errors(
        Status::TypeError,
        &[
            (
                "fof(a, axiom, p(X)).",
                "x.p:1:17: no quantifier binds the variable `X`",
            ),
            (
                "tff(p, type, p: $i > $o). tff(a, axiom, p(a, a)).",
                "x.p:1:41: `p` has arity 1, but is given 2",
            ),
            (
                "fof(a, axiom, p & q(p)).",
                "x.p:1:21: expected a term, but `p` makes a formula",
            ),
            (
                "tff(p, type, p: $int > $o). tff(a, axiom, p(1.5)).",
                "x.p:1:45: expected type $int, but `1.5` gives $real",
            ),
            (
                "tff(a, axiom, $less(a, a)).",
                "x.p:1:15: `$less` does not take an argument of type $i",
            ),
            (
                "tff(a, type, a: t).",
                "x.p:1:17: `t` is not a declared type",
            ),
            (
                "tff(a, type, a: $i). tff(b, type, a: $o).",
                "x.p:1:35: `a` already has a different type",
            ),
            ("thf(a, axiom, p).", "x.p:1:15: `p` has no type declaration"),
            (
                "tff(g, type, $gcd: $int > $int).",
                "x.p:1:14: TPTP does not define `$gcd`",
            ),
            (
                "tff(a, axiom, $even(2)).",
                "for a symbol of your own, write `even`",
            ),
            ("tff(s, type, $sum: $i).", "`$sum` is built in"),
            (
                "cnf(a, axiom, Raining).",
                "expected a formula, but `Raining` starts with a capital",
            ),
            (
                "tff(a, axiom, ?[F: $i > $i]: F = F).",
                "x.p:1:23: a variable or argument of function type needs a `thf` formula",
            ),
            (
                "tff(p, type, p: ($i > $i) > $o).",
                "function type needs a `thf` formula",
            ),
            (
                "tff(p, type, p: !>[A: $tType]: $o). tff(a, axiom, p($i > $i)).",
                "function type needs a `thf` formula",
            ),
            (
                "thf(a, axiom, (\"x\" @ \"y\") = \"y\").",
                "`\"x\"` has arity 0, but is given 1",
            ),
            (
                "tff(a, axiom, $let([x: $i, y: $i], [x := a, x := b], p(y))).",
                "must define each symbol that it declares, once",
            ),
        ],
    );
}

#[test]
fn reports_unsupported_features() {
    assert_errors(
        Status::Inappropriate,
        &[
            (
                "tff(m, logic, $modal == [$terms == $local]).",
                "x.p:1:8: only classical logic",
            ),
            (
                "tff(a, axiom, {$box} @ (p)).",
                "x.p:1:15: `{` belongs to a non-classical",
            ),
            (
                "thf(v, type, vector: $int > $tType).",
                "x.p:1:22: a dependent type",
            ),
            (
                "thf(v, type, v: !>[N: $int]: $i).",
                "x.p:1:20: a dependent type",
            ),
            (
                "tff(a, axiom, ?[A: $tType]: ![X: A, Y: A]: X = Y).",
                "a type quantifier that is not universal",
            ),
            (
                "tff(a, axiom, (![A: $tType]: ![X: A, Y: A]: X = Y) => p).",
                "a type quantifier that is not universal",
            ),
            (
                "tff(a, axiom, ?[Z: $i]: ![A: $tType]: p(Z)).",
                "a type quantifier that is not universal",
            ),
        ],
    );
}
