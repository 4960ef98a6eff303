//! Different notations of one formula give the same term.

use super::read_text;
use crate::logic::{Dialect, TermBank};
use crate::tptp::{LanguageFeatures, Printer, Reader};

const TFF_DECLARATIONS: &str = "tff(t, type, list: $tType > $tType). tff(t, type, nil: !>[A: $tType]: list(A)).
    tff(t, type, a: $i). tff(t, type, f: $i > $i). tff(t, type, p: $i > $o). tff(t, type, k: $o > $o).
    tff(t, type, r: ($i * $i) > $o). tff(t, type, r: $i > $o). tff(t, type, pair: [$i, $int] > $o).";
const THF_DECLARATIONS: &str =
    "thf(t, type, a: $i). thf(t, type, p: $i > $o). thf(t, type, id: !>[A: $tType]: (A > A)).
    thf(t, type, k: ($o > $o > $o) > $o). thf(t, type, e: ($i > $i > $o) > $o).";

/// Asserts that both texts of each pair, and their printed form, are read as the same term.
#[track_caller]
fn assert_same_formula(declarations: &str, languages: [&str; 2], pairs: &[(&str, &str)]) {
    let [first_language, second_language] = languages;
    for (first, second) in pairs {
        let mut bank = TermBank::new();
        let text = format!(
            "{declarations} {first_language}(x, axiom, {first}). {second_language}(y, axiom, {second})."
        );
        let problem = read_text(&mut bank, &text).unwrap();
        let formula = problem.inputs[0].formula;
        assert_eq!(formula, problem.inputs[1].formula, "{first}");
        let type_variable_count = bank.collect_type_variables(&[formula]).len();
        let printed =
            Printer::new(&mut bank, problem.dialect).format_statement(formula, type_variable_count);
        let text = format!("{}(z, axiom, {printed}).", problem.dialect.keyword());
        let reread = read_text(&mut bank, &text).unwrap();
        assert_eq!(reread.inputs[0].formula, formula, "{printed}");
    }
}

#[test]
fn reads_untyped_notations() {
    assert_same_formula(
        "",
        ["fof"; 2],
        &[
            ("p <= q", "q => p"),
            ("a & b & c => d", "((a & b) & c) => d"),
            ("a <=> b | c", "a <=> (b | c)"),
            ("a | b <= c & d", "(a | b) <= (c & d)"),
            ("~a & b <~> c", "((~a) & b) <~> c"),
            ("p <~> q", "~(p <=> q)"),
            ("(p ~| q) ~& r", "~(~(p | q) & r)"),
            ("~ a = b", "a != b"),
            ("![X, Y]: r(X, Y)", "![A]: ![B]: r(A, B)"),
            ("![X]: p(X) & q", "(![X]: p(X)) & q"),
            ("![X]: ?[X]: p(X)", "![X]: ?[Y]: p(Y)"),
            (
                "'p'('A b', 'it\\'s', \"x\", 12, -1.5e3, `Q)",
                "p('A b', 'it\\'s', \"x\", 12, -1.5e3, 'Q')",
            ),
            ("$distinct(a, b, c)", "a != b & a != c & b != c"),
            ("[p, q] --> [r]", "(p & q) => r"),
            (
                "p /* a * comment */ % another\n, inference(x, [status(thm)], [y:[bind(X, $fot(a))]]), [1.5, \"z\"]",
                "p",
            ),
        ],
    );
    assert_same_formula(
        "",
        ["cnf", "fof"],
        &[(
            "p(X) | ~q(Y, X) | X != Y",
            "![X, Y]: (p(X) | ~q(Y, X) | X != Y)",
        )],
    );
}

#[test]
fn reads_typed_notations() {
    assert_same_formula(
        TFF_DECLARATIONS,
        ["tcf", "tff"],
        &[("![X: $i]: (p(X) | ~p(f(X)))", "![X]: (p(X) | ~p(f(X)))")],
    );
    assert_same_formula(
        TFF_DECLARATIONS,
        ["tff"; 2],
        &[
            (
                "![X: $i]: ![A: $tType]: (p(X) | nil(A) = nil(A))",
                "![A: $tType, X: $i]: (p(X) | nil(A) = nil(A))",
            ),
            (
                "$let(v: $i, v := a, $let(v: $i, v := f(v), p(v)))",
                "p(f(a))",
            ),
            (
                "![Y]: $let(g: $i > $o, g(X) := r(X, Y), ![Z]: g(Z))",
                "![Y, Z]: r(Z, Y)",
            ),
            (
                "$let([a: $i, b: $i], [a := f(a), b := a], r(a, b))",
                "r(f(a), a)",
            ),
            (
                "$let([x: $i, y: $i], [x, y] := $ite(r(a), [a, a], [f(a), a]), r(x, y))",
                "r($ite(r(a), a, f(a)), a)",
            ),
            ("k(![X]: p(X)) = k($true)", "k(![X]: p(X)) <=> k($true)"),
            (
                "pair([a, $sum(1, $to_int(1/2))]) & $less(1.5, 2.0)",
                "(pair([a, $sum(1, $to_int(1/2))])) & $less(1.5, 2.0)",
            ),
            ("p(#[X: $i]: p(X))", "p(#[Y]: p(Y))"),
        ],
    );
    assert_same_formula(TFF_DECLARATIONS, ["fof", "tff"], &[("p(1)", "p($fot(1))")]);
}

#[test]
fn reads_higher_order_notations() {
    assert_same_formula(
        THF_DECLARATIONS,
        ["thf"; 2],
        &[
            ("(^[X: $i, P: $i > $o]: (P @ X)) @ a @ p", "p @ a"),
            ("~ @ (p @ a)", "~ (p @ a)"),
            ("![X: $i]: ~ @ (p @ X)", "![X: $i]: ~ (p @ X)"),
            ("!! @ $i @ p", "![X: $i]: (p @ X)"),
            ("?? @ p", "?[X: $i]: (p @ X)"),
            ("p @ (@+[X: $i]: (p @ X))", "p @ (@@+ @ $i @ p)"),
            ("p @ (@-[X: $i]: (p @ X))", "p @ (@@- @ $i @ p)"),
            ("k @ (&)", "k @ (^[P: $o, Q: $o]: (P & Q))"),
            ("k @ (<=)", "k @ (^[P: $o, Q: $o]: (Q => P))"),
            ("e @ (=)", "e @ (@= @ $i)"),
            ("e @ (!=)", "e @ (^[X: $i, Y: $i]: (X != Y))"),
            (
                "k @ ($ite @ (p @ a) @ (|) @ (=>))",
                "k @ $ite(p @ a, (|), (=>))",
            ),
            (
                "![A: $tType, F: A > A]: ((id @ (A > A) @ F) = F)",
                "![B: $tType]: ![G: B > B]: (((id @ (B > B)) @ G) = G)",
            ),
        ],
    );
}

#[test]
fn reads_product_type_without_parentheses() {
    let mut bank = TermBank::new();
    let text = "tff(p, type, p: $i * $int > $o). tff(q, type, q: ($i * $int) > $o).";
    read_text(&mut bank, text).unwrap();
    let [actual, expected] =
        ["p", "q"].map(|name| bank.signature[bank.signature.find_symbol(name).unwrap()].scheme);
    assert_eq!(actual, expected);
}

#[test]
fn untyped_name_has_one_symbol_for_each_arity() {
    for language in ["cnf", "fof", "tff"] {
        let mut bank = TermBank::new();
        let text = format!("{language}(a, axiom, r(a, b) | r(r) | r(b, a) | r(a)).");
        read_text(&mut bank, &text).unwrap();
        let symbols = bank.signature.find_symbols("r");
        let arities: Vec<usize> = symbols.iter().map(|&symbol| bank.arity(symbol)).collect();
        assert_eq!(arities, [2, 1, 0], "{language}");
    }
}

#[test]
fn reports_features_of_each_statement() {
    let text = "tff(t, type, t: $tType). fof(a, axiom, $$s). fof(b, axiom, p). fof(c, axiom, $$s).
        thf(d, axiom, $true). tff(e, axiom, 1 = 1).";
    let result = Reader::default().read_text_with_features(&mut TermBank::new(), "x.p", text);
    let (_, features) = result.unwrap();
    let create_features = |dialect, has_interpreted_symbols| LanguageFeatures {
        dialect,
        has_interpreted_symbols,
    };
    assert_eq!(features.declarations, create_features(Dialect::Tff, false));
    let expected = [
        create_features(Dialect::Fof, true),
        create_features(Dialect::Fof, false),
        create_features(Dialect::Fof, true),
        create_features(Dialect::Thf, false),
        create_features(Dialect::Tff, true),
    ];
    assert_eq!(features.inputs, expected);
}
