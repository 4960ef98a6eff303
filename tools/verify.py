"""Verify a first-order TSTP refutation by the rules of the TPTP's verifier GDV, with E proving each step.

    python3 tools/verify.py PROBLEM PROOF

It shares no code with Prentice's kernel, and ignores the hints that the kernel follows.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# A comment matches with an empty group.
TOKEN_PATTERN = re.compile(r"""%[^\n]*|/\*.*?\*/|('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[\w$]+|<=>|=>|\S)""", re.DOTALL)
E_COMMAND = ["eprover", "--tstp-format", "-s", "--cpu-limit=2"]
# These are tried in order, since a step that is hard for one strategy is often easy for another.
E_STRATEGIES = [
    ["-xAuto", "-tAuto"],
    ["--definitional-cnf=2", "--satcheck=ConjMinMinFreq", "--satcheck-proc-interval=50"],
    ["-H(1*Clauseweight(ConstPrio,1,1,1))", "-WSelectSmallestNegLit", "--prefer-initial-clauses"],
]

# A formula or a term. Those of a proof are fully parenthesized.
Tokens = list[str]


class InvalidProofError(Exception):
    """The proof violates a rule."""


@dataclass(frozen=True)
class AnnotatedFormula:
    """A formula of a problem, or a step of a proof."""

    name: str
    role: str
    formula: Tokens
    # The TSTP source annotation, which is empty if the formula has none.
    source: Tokens


@dataclass(frozen=True)
class CanonicalForm:
    """A formula up to the renaming of its variables."""

    # The formula, with a number in place of each variable.
    text: str
    # The free variables, in the order of their numbers.
    free_variables: list[str]


def require_condition(condition: bool, message: str) -> None:
    """Raise InvalidProofError with `message` unless `condition` holds."""
    if not condition:
        raise InvalidProofError(message)


def split_tokens(tokens: Tokens, separator: str) -> list[Tokens]:
    """Split `tokens` at each `separator` that is outside all brackets, and omit empty parts."""
    parts: list[Tokens] = [[]]
    depth = 0
    for token in tokens:
        if token in {"(", "["}:
            depth += 1
        elif token in {")", "]"}:
            depth -= 1
        if depth == 0 and token == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def split_arguments(term: Tokens) -> list[Tokens]:
    """Return the arguments of a `term` of the form `f(a, b)`."""
    return split_tokens(term[2:-1], ",")


def split_list(tokens: Tokens) -> list[Tokens]:
    """Return the elements of a list of the form `[a, b]`."""
    return split_tokens(tokens[1:-1], ",")


def is_variable(token: str) -> bool:
    """Return true if `token` is a TPTP variable."""
    return token[0].isupper()


def collect_variables(tokens: Tokens) -> set[str]:
    """Return the variables in `tokens`, both bound and free."""
    return set(filter(is_variable, tokens))


def quantify_universally(formula: Tokens, variables: set[str]) -> Tokens:
    """Return `formula` under a universal quantifier for `variables`."""
    if not variables:
        return formula
    return ["!", "[", ",".join(sorted(variables)), "]", ":", "(", *formula, ")"]


def resolve_include(name: str, including_file: Path) -> Path:
    """Return the file that an include directive in `including_file` refers to by `name`."""
    parent = including_file.parent
    for directory in [parent, Path(os.environ.get("TPTP", "")), parent / "..", parent / "../.."]:
        if (directory / name).exists():
            return directory / name
    raise FileNotFoundError(f"{including_file} includes {name}, which does not exist")


def read_formulas(path: Path) -> Iterator[AnnotatedFormula]:
    """Yield the formulas of the file at `path` and of its includes. A clause is closed universally."""
    quoted_tokens = filter(None, TOKEN_PATTERN.findall(path.read_text(errors="replace")))
    tokens = [re.sub(r"^'([a-z]\w*)'$", r"\1", token) for token in quoted_tokens]
    for statement in split_tokens(tokens, "."):
        arguments = split_arguments(statement)
        if statement[0] == "include":
            yield from read_formulas(resolve_include(arguments[0][0].strip("'"), path))
            continue
        name, role, formula, *annotations = arguments
        if statement[0] == "cnf":
            formula = quantify_universally(formula, collect_variables(formula))
        yield AnnotatedFormula(name[0], role[0], formula, annotations[0] if annotations else [])


def canonicalize_variables(formula: Tokens) -> CanonicalForm:
    """Number the bound variables of `formula` by their binders, and the free ones by first occurrence."""
    # For each open parenthesis, the token index of the binder of each variable in scope.
    scopes: list[dict[str, int]] = [{}]
    free_variables: list[str] = []
    words = []
    is_in_binder = False
    for token_index, token in enumerate(formula):
        if token in {"[", "]"}:
            is_in_binder = token == "["
        elif token == "(":
            scopes.append(dict(scopes[-1]))
        elif token == ")":
            scopes.pop()
        if not is_variable(token):
            words.append(token)
            continue
        if is_in_binder:
            scopes[-1][token] = token_index
        if token in scopes[-1]:
            words.append(f"B{scopes[-1][token]}")
            continue
        if token not in free_variables:
            free_variables.append(token)
        words.append(f"F{free_variables.index(token)}")
    return CanonicalForm(" ".join(words), free_variables)


def collect_free_variables(formula: Tokens) -> set[str]:
    """Return the free variables of `formula`."""
    return set(canonicalize_variables(formula).free_variables)


def extract_matrix(formula: Tokens) -> Tokens:
    """Return `formula` without its outer parentheses and universal quantifiers."""
    while True:
        if formula[0] == "!":
            formula = formula[formula.index(":") + 1 :]
        elif formula[0] == "(" and split_tokens(formula, ")") == [formula[:-1]]:
            formula = formula[1:-1]
        else:
            return formula


def extract_quantified_subformula(formula: Tokens, start_index: int) -> Tokens:
    """Return the parenthesized quantified subformula at `start_index`, or an empty list if none starts there."""
    if formula[start_index] != "(" or formula[start_index + 1] not in {"!", "?"}:
        return []
    return [*split_tokens(formula[start_index:], ")")[0], ")"]


def abstract_repeated_subformulas(formulas: list[Tokens]) -> Iterator[Tokens]:
    """Replace each quantified subformula that occurs more than once in `formulas` by an atom.

    This is sound: an entailment between the results implies one between `formulas`.
    """
    matrices = [["(", *extract_matrix(formula), ")"] for formula in formulas]
    occurrence_counts: Counter[str] = Counter()
    for matrix in matrices:
        for start_index in range(len(matrix)):
            if subformula := extract_quantified_subformula(matrix, start_index):
                occurrence_counts[canonicalize_variables(subformula).text] += 1
    predicates = {text: f"'part {index}'" for index, text in enumerate(occurrence_counts)}
    for matrix in matrices:
        result = []
        start_index = 0
        while start_index < len(matrix):
            subformula = extract_quantified_subformula(matrix, start_index)
            form = canonicalize_variables(subformula)
            if occurrence_counts[form.text] > 1:
                arguments = f"({','.join(form.free_variables)})" if form.free_variables else ""
                result.append(predicates[form.text] + arguments)
                start_index += len(subformula)
            else:
                result.append(matrix[start_index])
                start_index += 1
        yield quantify_universally(result, collect_free_variables(matrix))


def prove_with_e(premises: list[Tokens], conclusion: Tokens, strategy: list[str]) -> bool:
    """Return true if E, with the options `strategy`, proves `conclusion` from `premises`."""
    problem = "".join(f"fof(axiom, axiom, {''.join(premise)}).\n" for premise in premises)
    problem += f"fof(conjecture, conjecture, {''.join(conclusion)}).\n"
    process = subprocess.run([*E_COMMAND, *strategy], input=problem, capture_output=True, text=True, check=False)
    return "Proof found" in process.stdout


def is_entailed(premises: list[Tokens], conclusion: Tokens) -> bool:
    """Return true if E proves `conclusion` from `premises`.

    Quantified subformulas that a step only copies can make E time out, so it first gets them as atoms.
    """
    abstract_conclusion, *abstract_premises = abstract_repeated_subformulas([conclusion, *premises])
    return any(
        prove_with_e(abstract_premises, abstract_conclusion, strategy) or prove_with_e(premises, conclusion, strategy)
        for strategy in E_STRATEGIES
    )


def check_leaf(step: AnnotatedFormula, problem: list[AnnotatedFormula]) -> None:
    """Check that `step` follows from the input formula that it names. A conjecture must imply that formula."""
    input_name = split_arguments(step.source)[1]
    is_conjecture = step.role == "conjecture"
    for candidate in problem:
        if [candidate.name] != input_name or (candidate.role == "conjecture") != is_conjecture:
            continue
        premise = step.formula if is_conjecture else candidate.formula
        conclusion = candidate.formula if is_conjecture else step.formula
        if any(prove_with_e([premise], conclusion, strategy) for strategy in E_STRATEGIES):
            return
    raise InvalidProofError(f"does not match a formula called {''.join(input_name)} in the problem")


def check_definition(step: AnnotatedFormula, symbol: str) -> None:
    """Check that `step` defines `symbol` at distinct variables, by a body that has no other free variables."""
    matrix = extract_matrix(step.formula)
    connective = "<=>" if len(split_tokens(matrix, "<=>")) > 1 else "="
    head, body = split_tokens(matrix, connective)
    parameters = [argument[0] for argument in split_arguments(head)]
    require_condition(step.role == "definition", f"has the role {step.role}; expected definition")
    require_condition(head[0] == symbol, f"defines {head[0]}; expected {symbol}")
    require_condition(symbol not in body, f"defines {symbol} recursively")
    require_condition(
        sorted(parameters) == sorted(collect_variables(head)),
        f"defines {symbol} at arguments that are not distinct variables",
    )
    missing_variables = collect_free_variables(body) - collect_variables(head)
    require_condition(not missing_variables, f"defines {symbol} without the variables {sorted(missing_variables)}")


def check_skolemization(step: AnnotatedFormula, parent: Tokens, annotation: Tokens, symbol: str) -> None:
    """Check that `step` follows from `parent` and a Skolem axiom for `symbol`, and that it implies `parent`.

    `annotation` has the form `skolemize(variable, term)`.
    """
    (variable,), skolem_term = split_arguments(annotation)
    existential = split_tokens(extract_matrix(parent), "=>")[-1]
    binder = ["(", "?", "[", variable, "]", ":"]
    require_condition(existential[: len(binder)] == binder, f"has a parent with no existential variable {variable}")
    require_condition(skolem_term[0] == symbol, f"has the Skolem symbol {skolem_term[0]}; expected {symbol}")
    missing_variables = collect_free_variables(existential) - collect_variables(skolem_term)
    require_condition(not missing_variables, f"has a Skolem term without the variables {sorted(missing_variables)}")
    require_condition(
        all(len(argument) == 1 and is_variable(argument[0]) for argument in split_arguments(skolem_term)),
        "has a Skolem term with an argument that is not a variable",
    )
    instance = []
    for token in existential[len(binder) : -1]:
        instance += skolem_term if token == variable else [token]
    skolem_axiom = quantify_universally([*existential, "=>", "(", *instance, ")"], collect_variables(skolem_term))
    require_condition(
        is_entailed([parent, skolem_axiom], step.formula), "does not follow from its parent and the Skolem axiom"
    )
    require_condition(is_entailed([step.formula], parent), "does not imply its parent")


def check_negated_conjecture(step: AnnotatedFormula, conjectures: list[Tokens]) -> None:
    """Check that `step` follows from the negation of the conjunction of `conjectures`."""
    require_condition(bool(conjectures), "is a negation with no parent")
    conjunction = ["(", *conjectures[0], ")"]
    for conjecture in conjectures[1:]:
        conjunction += ["&", "(", *conjecture, ")"]
    negation = ["~", "(", *conjunction, ")"]
    require_condition(is_entailed([negation], step.formula), "does not follow from the negation of its parents")


def check_inference(step: AnnotatedFormula, earlier_steps: dict[str, AnnotatedFormula], used_symbols: set[str]) -> None:
    """Check a `step` whose source has the form `inference(rule, [annotations], [parents])`."""
    _, annotation_list, parent_list = split_arguments(step.source)[:3]
    annotations = {annotation[0]: annotation for annotation in split_list(annotation_list)}
    status = annotations["status"][2] if "status" in annotations else None
    parents = []
    for name in dict.fromkeys(parent[0] for parent in split_list(parent_list)):
        require_condition(name in earlier_steps, f"has the parent {name}, which is not an earlier step")
        parent = earlier_steps[name]
        require_condition(
            (parent.role == "conjecture") == (status == "cth"),
            f"has the status {status} and the {parent.role} {name} as a parent; only cth takes conjectures",
        )
        parents.append(parent.formula)
    if status == "thm":
        require_condition(is_entailed(parents, step.formula), "does not follow from its parents")
    elif status == "cth":
        check_negated_conjecture(step, parents)
    else:
        require_condition("new_symbols" in annotations, f"has the status {status} and no new symbol")
        symbol = split_arguments(annotations["new_symbols"])[1][1]
        require_condition(symbol not in used_symbols, f"introduces {symbol}, which is not new")
        if status == "esa":
            check_skolemization(step, parents[0], annotations["skolemize"], symbol)
        else:
            check_definition(step, symbol)


def verify_refutation(problem_path: Path, proof_path: Path) -> int:
    """Return the number of steps of the refutation at `proof_path`. Raise InvalidProofError if it is invalid."""
    problem = list(read_formulas(problem_path))
    proof = list(read_formulas(proof_path))
    require_condition(bool(proof) and proof[-1].formula == ["$false"], "the root is not $false")
    earlier_steps: dict[str, AnnotatedFormula] = {}
    used_symbols = {token for input_formula in problem for token in input_formula.formula}
    for step in proof:
        try:
            require_condition(step.name not in earlier_steps, "repeats the name of an earlier step")
            if step.source[0] == "file":
                check_leaf(step, problem)
            else:
                check_inference(step, earlier_steps, used_symbols)
        except InvalidProofError as error:
            raise InvalidProofError(f"{step.name} {error}") from None
        earlier_steps[step.name] = step
        used_symbols.update(step.formula)
    return len(proof)


def main() -> None:
    """Verify the proof that the command line names. Exit with 1 unless it is valid."""
    try:
        problem_argument, proof_argument = sys.argv[1:]
        step_count = verify_refutation(Path(problem_argument), Path(proof_argument))
    except InvalidProofError as error:
        sys.exit(f"Not verified: {error}")
    except (ValueError, LookupError, OSError, RuntimeError) as error:
        sys.exit(f"Not verified: the input cannot be read ({error!r})\n\n{__doc__}")
    print(f"Verified: {step_count} steps.")


if __name__ == "__main__":
    main()
