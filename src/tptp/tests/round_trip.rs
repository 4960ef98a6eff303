//! Property test: every printed formula and declaration is read back as the same one.

use super::read_text;
use crate::logic::{Dialect, Symbol, SymbolKind, Term, TermBank, Type, TypeConstructor};
use crate::tptp::Printer;
use crate::tptp::printer::find_least_dialect;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const FORMULA_COUNT: usize = 1500;
const MAX_DEPTH: usize = 4;

/// Statements that declare the symbols of the generated formulas.
const UNTYPED_SIGNATURE: &str = r#"
    fof(a, axiom, p & p(f) & p(f(f), f(f, f)) & 'Q r'('it\'s', "x\"y", -1.5e3) & $$system(1/2))."#;
const TYPED_SIGNATURE: &str = "
    tff(t, type, list: $tType > $tType).
    tff(t, type, any: !>[A: $tType]: A).
    tff(t, type, any: ($i * $i) > $i).
    tff(t, type, cons: !>[A: $tType]: ((A * list(A)) > list(A))).
    tff(t, type, list: list($o) > $o).
    tff(t, type, g: ($o * $int) > $i).
    tff(t, type, pair: [$i, $o] > $o).
    tff(a, axiom, $less($sum(1, -2), $uminus(3)) & pair([f, p])).";

struct TermGenerator {
    bank: TermBank,
    random: Xoshiro256PlusPlus,
    /// The instances of all symbols that the dialect allows.
    constants: Vec<Term>,
    is_higher_order: bool,
}

impl TermGenerator {
    fn new(dialect: Dialect) -> Self {
        let mut bank = TermBank::new();
        read_text(&mut bank, UNTYPED_SIGNATURE).unwrap();
        let mut types = vec![Type::INDIVIDUAL];
        if dialect != Dialect::Fof {
            read_text(&mut bank, TYPED_SIGNATURE).unwrap();
            types.extend([Type::BOOL, Type::INT]);
        }
        if dialect == Dialect::Thf {
            types.push(bank.types.make_arrow(Type::INDIVIDUAL, Type::INDIVIDUAL));
            types.push(bank.types.make_arrow(Type::INDIVIDUAL, Type::BOOL));
        }
        let mut constants = vec![bank.make_constant(Symbol::EQUAL, &[Type::BOOL])];
        for symbol in bank.signature.iter_symbols() {
            let is_typed_only = matches!(symbol, Symbol::CHOICE | Symbol::DESCRIPTION | Symbol::IF);
            match bank.signature[symbol].type_arity {
                _ if is_typed_only && dialect == Dialect::Fof => {}
                0 => constants.push(bank.make_constant(symbol, &[])),
                1 => constants.extend(types.iter().map(|&ty| bank.make_constant(symbol, &[ty]))),
                _ => constants.push(bank.make_constant(symbol, &[Type::INDIVIDUAL, Type::BOOL])),
            }
        }
        Self {
            bank,
            random: Xoshiro256PlusPlus::seed_from_u64(dialect as u64),
            constants,
            is_higher_order: dialect == Dialect::Thf,
        }
    }

    /// Generates a term of type `ty` under binders of `bound_types`, the innermost last.
    fn generate_term(&mut self, ty: Type, bound_types: &[Type], depth: usize) -> Term {
        let mut heads = self.constants.clone();
        for (index, &bound_type) in (0..).zip(bound_types.iter().rev()) {
            heads.push(self.bank.make_bound(index, bound_type));
        }
        let mut candidates = Vec::new();
        for head in heads {
            if let Some(parameters) = self.find_parameters(head, ty)
                && (depth > 0 || parameters.is_empty())
            {
                candidates.push((head, parameters));
            }
        }
        if let Some((parameter, result)) = self.bank.types.as_arrow(ty)
            && (!self.is_higher_order || candidates.is_empty() || self.random.random_bool(0.3))
        {
            let body = self.generate_term(result, &[bound_types, &[parameter]].concat(), depth);
            return self.bank.make_lambda(parameter, body);
        }
        let Some((head, parameters)) = candidates.choose(&mut self.random).cloned() else {
            let any = self.bank.signature.find_symbol("any").unwrap();
            return self.bank.make_constant(any, &[ty]);
        };
        let mut arguments = Vec::new();
        for parameter in parameters {
            arguments.push(self.generate_term(parameter, bound_types, depth - 1));
        }
        self.bank.apply(head, &arguments)
    }

    /// Returns the types of the arguments that give an application of `head` the type `expected`.
    fn find_parameters(&self, head: Term, expected: Type) -> Option<Vec<Type>> {
        let mut parameters = Vec::new();
        let mut ty = self.bank.type_of(head);
        while ty != expected {
            let (parameter, result) = self.bank.types.as_arrow(ty)?;
            parameters.push(parameter);
            ty = result;
        }
        Some(parameters)
    }
}

#[test]
fn printed_formula_is_read_back_in_every_sufficient_dialect() {
    const DIALECTS: [Dialect; 3] = [Dialect::Fof, Dialect::Tff, Dialect::Thf];
    for source_dialect in DIALECTS {
        let mut generator = TermGenerator::new(source_dialect);
        for _ in 0..FORMULA_COUNT {
            let formula = generator.generate_term(Type::BOOL, &[], MAX_DEPTH);
            let bank = &mut generator.bank;
            let least_dialect = find_least_dialect(bank, &[formula]);
            assert!(least_dialect <= source_dialect, "{least_dialect:?}");
            for dialect in DIALECTS
                .into_iter()
                .filter(|&dialect| dialect >= least_dialect)
            {
                let printed = Printer::new(bank, dialect).format_statement(formula, 0);
                let text = format!("{}(a, axiom, {printed}).", dialect.keyword());
                let problem =
                    read_text(bank, &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
                assert_eq!(problem.inputs[0].formula, formula, "{text}");
            }
        }
    }
}

#[test]
fn printed_declaration_is_read_back_without_declaring_anything() {
    let mut bank = TermGenerator::new(Dialect::Tff).bank;
    let list: TypeConstructor = bank.types.find_constructor("list").unwrap();
    let mut symbols: Vec<Symbol> = bank.signature.iter_symbols().collect();
    symbols.retain(|&symbol| bank.signature[symbol].kind == SymbolKind::Uninterpreted);
    let expected = bank.signature.next_symbol();
    for dialect in [Dialect::Tff, Dialect::Thf] {
        let printer = Printer::new(&mut bank, dialect);
        let mut declarations = vec![printer.format_constructor_declaration(list)];
        declarations.extend(
            symbols
                .iter()
                .map(|&symbol| printer.format_symbol_declaration(symbol)),
        );
        for declaration in declarations {
            let text = format!("{}(t, type, {declaration}).", dialect.keyword());
            let problem = read_text(&mut bank, &text).expect(&text);
            assert_eq!(problem.first_fresh_symbol, expected, "{text}");
        }
    }
}
