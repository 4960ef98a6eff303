//! The Skolem symbols, definition symbols and Skolem types that preprocessing adds to a problem.
//!
//! A symbol is identified by the λ-lifted form of the formula that it stands for. So a formula gets
//! the same symbol wherever it occurs, and that symbol has the same content hash in every problem.

use crate::logic::{
    Abstraction, ContentHash, ContentHasher, Formula, Problem, Quantifier, Symbol, Term, TermBank,
    Type,
};
use ahash::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum IntroducedKind {
    /// The symbol is a witness for an existential formula.
    Skolem,
    /// The symbol names a formula or a term.
    Definition,
}

/// What an introduced symbol stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SymbolOrigin {
    pub kind: IntroducedKind,
    /// The λ-lifted form of the existential formula, or of the named term.
    pub function: Term,
}

/// The data that declares an introduced symbol.
pub(super) struct IntroducedDeclaration {
    /// The content hash of `SymbolOrigin::function`.
    pub function_hash: ContentHash,
    pub type_arity: usize,
    pub scheme: Type,
}

#[derive(Clone)]
pub(super) struct NegatedConjecture {
    pub formula: Term,
    /// The fresh types that replace the type variables of the conjectures.
    pub skolem_types: Vec<Type>,
}

#[derive(Clone, Debug)]
pub struct SkolemTerm {
    pub term: Term,
    /// The miniscoped existential formula for which `term` is a witness.
    pub(super) existential: Term,
    /// The λ-lifted form of `existential`.
    pub(super) abstraction: Abstraction,
}

/// An introduced symbol and the term that it stands for, both applied to the variables 0, 1, ….
pub(super) struct GenericInstance {
    pub variables: Vec<Term>,
    /// The existential formula, or the named term.
    pub body: Term,
    /// The symbol applied to `variables`.
    pub application: Term,
}

#[derive(Clone, Default)]
pub struct IntroducedSymbols {
    negated_conjecture: Option<NegatedConjecture>,
    symbols_by_origin: HashMap<SymbolOrigin, Symbol>,
    origins_by_symbol: HashMap<Symbol, SymbolOrigin>,
}

impl IntroducedSymbols {
    /// Negates the conjunction of the conjectures of `problem`, and Skolemizes its type variables.
    pub fn new(bank: &mut TermBank, problem: &Problem) -> Self {
        let conjectures: Vec<Term> = problem
            .iter_conjecture_indices()
            .map(|index| problem.inputs[index].formula)
            .collect();
        if conjectures.is_empty() {
            return Self::default();
        }
        let skolem_types: Vec<Type> = (0..bank.type_variable_bound(&conjectures))
            .map(|number| declare_skolem_type(bank, number))
            .collect();
        let conjunction = bank.make_conjunction(&conjectures);
        let instance = bank.instantiate_types(conjunction, &skolem_types);
        let formula = bank.make_negation(instance);
        Self {
            negated_conjecture: Some(NegatedConjecture {
                formula,
                skolem_types,
            }),
            ..Self::default()
        }
    }

    pub(super) fn negated_conjecture(&self) -> Option<&NegatedConjecture> {
        self.negated_conjecture.as_ref()
    }

    /// Returns what `symbol` stands for, or `None` if it was not introduced here.
    pub(super) fn find_origin(&self, symbol: Symbol) -> Option<SymbolOrigin> {
        self.origins_by_symbol.get(&symbol).copied()
    }

    /// Returns a Skolem term at which `predicate` has the truth value `sign`, if any term does.
    pub fn introduce_skolem_term(
        &mut self,
        bank: &mut TermBank,
        hasher: &mut ContentHasher,
        predicate: Term,
        sign: bool,
    ) -> SkolemTerm {
        let (ty, body) = bank.open_lambda(predicate);
        let (scope, scope_sign) = miniscope(bank, body, sign);
        let scope = bank.make_signed(scope, scope_sign);
        let existential = bank.make_quantified(Quantifier::Exists, ty, scope);
        let abstraction = bank.lambda_lift(existential);
        let term =
            self.introduce_application(bank, hasher, IntroducedKind::Skolem, &abstraction, ty);
        SkolemTerm {
            term,
            existential,
            abstraction,
        }
    }

    /// Returns a name for `term`, applied to the term's variables, and the term's λ-lifted form.
    /// `term` must not have a function type.
    pub fn introduce_definition(
        &mut self,
        bank: &mut TermBank,
        hasher: &mut ContentHasher,
        term: Term,
    ) -> (Term, Term) {
        let abstraction = bank.lambda_lift(term);
        let ty = bank.type_of(term);
        let name =
            self.introduce_application(bank, hasher, IntroducedKind::Definition, &abstraction, ty);
        (name, abstraction.function)
    }

    /// Returns the symbol for `abstraction`, applied to its arguments to give a `result_type`.
    fn introduce_application(
        &mut self,
        bank: &mut TermBank,
        hasher: &mut ContentHasher,
        kind: IntroducedKind,
        abstraction: &Abstraction,
        result_type: Type,
    ) -> Term {
        let function = abstraction.function;
        let symbol = self.intern_symbol(bank, SymbolOrigin { kind, function }, |bank| {
            let (parameters, _) = bank.types.uncurry(bank.type_of(function));
            let renaming = bank.types.build_renaming(&abstraction.types);
            let result_type = bank.types.instantiate(result_type, &renaming);
            IntroducedDeclaration {
                function_hash: hasher.hash_term(bank, function),
                type_arity: abstraction.types.len(),
                scheme: bank.types.make_function(&parameters, result_type),
            }
        });
        bank.apply_symbol(symbol, &abstraction.types, &abstraction.arguments)
    }

    /// Returns the symbol for `origin`. If there is none, declares one from `build_declaration`.
    pub(super) fn intern_symbol(
        &mut self,
        bank: &mut TermBank,
        origin: SymbolOrigin,
        build_declaration: impl FnOnce(&mut TermBank) -> IntroducedDeclaration,
    ) -> Symbol {
        if let Some(&symbol) = self.symbols_by_origin.get(&origin) {
            return symbol;
        }
        // These prefixes are part of stored hashes.
        let prefix = match origin.kind {
            IntroducedKind::Skolem => "sk",
            IntroducedKind::Definition => "def",
        };
        let IntroducedDeclaration {
            function_hash,
            type_arity,
            scheme,
        } = build_declaration(bank);
        let symbol = bank
            .signature
            .declare_fresh_symbol(prefix, function_hash, type_arity, scheme);
        self.symbols_by_origin.insert(origin, symbol);
        self.origins_by_symbol.insert(symbol, origin);
        symbol
    }

    /// Applies the λ-lifted `function` and its symbol of the given `kind` to variables.
    pub(super) fn make_generic_instance(
        &self,
        bank: &mut TermBank,
        kind: IntroducedKind,
        function: Term,
    ) -> GenericInstance {
        let symbol = self.symbols_by_origin[&SymbolOrigin { kind, function }];
        let (parameter_types, _) = bank.types.uncurry(bank.type_of(function));
        let variables = bank.make_variables(&parameter_types);
        let type_variables = bank.types.make_variables(bank.signature[symbol].type_arity);
        let body = bank.apply(function, &variables);
        let application = bank.apply_symbol(symbol, &type_variables, &variables);
        GenericInstance {
            variables,
            body,
            application,
        }
    }
}

fn declare_skolem_type(bank: &mut TermBank, variable_number: u32) -> Type {
    let mut name = format!("skt{variable_number}");
    while bank.types.find_constructor(&name).is_some()
        || bank.signature.find_symbol(&name).is_some()
    {
        name.push('_');
    }
    let constructor = bank.types.declare_constructor(&name, 0);
    bank.types.apply_constructor(constructor, &[])
}

/// Returns the smallest subformula of `body` that has every occurrence of de Bruijn index 0 and in
/// which `body` is monotone, with the sign that makes `body` have `sign`. A witness for that
/// subformula is a witness for `body`, and depends on fewer variables.
fn miniscope(bank: &TermBank, mut body: Term, mut sign: bool) -> (Term, bool) {
    loop {
        crate::limits::count_step();
        match bank.view_formula(body) {
            Formula::Not(inner) => {
                body = inner;
                sign = !sign;
            }
            Formula::Binary(connective, left, right) => {
                let Some((result, operand_signs)) = connective.as_disjunction() else {
                    return (body, sign);
                };
                let side = match (
                    bank.has_loose_index(left, 0),
                    bank.has_loose_index(right, 0),
                ) {
                    (true, false) => 0,
                    (false, true) => 1,
                    _ => return (body, sign),
                };
                body = [left, right][side];
                sign = operand_signs[side] == (result == sign);
            }
            _ => return (body, sign),
        }
    }
}
