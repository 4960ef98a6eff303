//! Elaborates the terms that TPTP defines: `$ite`, `$distinct`, numerals, arithmetic, tuples and
//! the polymorphic constants of TH1.

use super::Elaborator;
use super::defined_names::{
    ArithmeticSignature, format_tuple_name, is_defined_name, is_system_name,
};
use super::errors::{
    ElaborationResult, reserved_name_error, syntax_error, type_error, unsupported_error,
};
use crate::logic::{Symbol, SymbolKind, Term, TermBank, Type};
use crate::tptp::status::Status;
use crate::tptp::syntax::{NameId, NodeId, NodeKind, Token};

/// `$distinct` is expanded to a disequation for every pair of its arguments.
const MAX_DISTINCT_ARGUMENTS: usize = 2000;

impl Elaborator<'_> {
    /// Applies `name` to `arguments` if it is a built-in symbol with a typing rule of its own.
    pub(super) fn apply_builtin(
        &mut self,
        bank: &mut TermBank,
        head: NodeId,
        name: &str,
        arguments: &[NodeId],
        expected: Option<Type>,
    ) -> ElaborationResult<Option<Term>> {
        if !name.starts_with(['$', '!', '?', '@']) || is_system_name(name) {
            return Ok(None);
        }
        let term = match name {
            "$true" | "$false" => return Ok(None),
            "!!" | "??" | "@@+" | "@@-" | "@=" => {
                if let Some(&first) = arguments.first()
                    && self.type_elaborator().is_type(bank, first)
                {
                    return Ok(None);
                }
                // Older files omit the type argument.
                let symbol = bank
                    .signature
                    .find_symbol(name)
                    .expect("logical constants are declared");
                let instantiate =
                    |bank: &mut TermBank, ty| instantiate_logical_constant(bank, symbol, ty);
                self.apply_generic(bank, head, arguments, expected, instantiate)?
            }
            "$ite" => self.elaborate_conditional(bank, head, arguments, expected)?,
            "$distinct" => self.elaborate_distinct(bank, head, arguments)?,
            "$box" | "$dia" | "$necessary" | "$possible" => {
                return Err(unsupported_error(self.tree, head, "modal logic"));
            }
            // A typed proof writes `$fot(1)` for a numeral that FOF used as an individual.
            "$fot"
                if let &[argument] = arguments
                    && let NodeKind::Number(_, numeral) = self.tree.kind(argument) =>
            {
                self.build_numeral(bank, numeral, Type::INDIVIDUAL)
            }
            _ => self.elaborate_arithmetic(bank, head, name, arguments, expected)?,
        };
        Ok(Some(term))
    }

    pub(super) fn elaborate_numeral(
        &mut self,
        bank: &mut TermBank,
        token: Token,
        name: NameId,
    ) -> Term {
        let ty = match token {
            _ if self.is_untyped() => Type::INDIVIDUAL,
            Token::Integer => Type::INT,
            Token::Rational => Type::RAT,
            _ => Type::REAL,
        };
        self.build_numeral(bank, name, ty)
    }

    fn build_numeral(&mut self, bank: &mut TermBank, name: NameId, ty: Type) -> Term {
        self.features.has_interpreted_symbols = true;
        let symbol = bank
            .signature
            .intern_overload(self.tree.name_text(name), ty);
        bank.make_constant(symbol, &[])
    }

    pub(super) fn elaborate_tuple(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
    ) -> ElaborationResult<Term> {
        if self.is_untyped() {
            return Err(syntax_error(
                self.tree,
                node,
                "a tuple needs a `tff` or `thf` formula",
            ));
        }
        let mut components = Vec::new();
        for &child in self.tree.children(node) {
            components.push(self.infer_term(bank, child, None)?);
        }
        let length = components.len();
        let name = format_tuple_name(length);
        let type_variables = bank.types.make_variables(length);
        let tuple_type = self
            .type_elaborator()
            .build_tuple_type(bank, &type_variables);
        let symbol = bank.signature.find_symbol(&name).unwrap_or_else(|| {
            let scheme = bank.types.make_function(&type_variables, tuple_type);
            bank.signature
                .declare_symbol(&name, SymbolKind::Tuple, length, scheme)
        });
        let types: Vec<Type> = components.iter().map(|&term| bank.type_of(term)).collect();
        Ok(bank.apply_symbol(symbol, &types, &components))
    }

    fn elaborate_conditional(
        &mut self,
        bank: &mut TermBank,
        head: NodeId,
        arguments: &[NodeId],
        expected: Option<Type>,
    ) -> ElaborationResult<Term> {
        if self.is_untyped() {
            return Err(type_error(
                self.tree,
                head,
                "`$ite` needs a `tff` or `thf` formula",
            ));
        }
        let [condition, then_branch, other_arguments @ ..] = arguments else {
            return Err(type_error(
                self.tree,
                head,
                "`$ite` takes a condition and two terms",
            ));
        };
        let condition = self.check_term(bank, *condition, Type::BOOL)?;
        // In THF the conditional can be applied partially, or to further arguments.
        let branch_type = expected.filter(|_| other_arguments.len() == 1);
        let then_term = self.infer_term(bank, *then_branch, branch_type)?;
        let function = bank.apply_symbol(
            Symbol::IF,
            &[bank.type_of(then_term)],
            &[condition, then_term],
        );
        self.apply_arguments(bank, head, function, other_arguments)
    }

    fn elaborate_distinct(
        &mut self,
        bank: &mut TermBank,
        head: NodeId,
        arguments: &[NodeId],
    ) -> ElaborationResult<Term> {
        let tree = self.tree;
        let arguments = match arguments {
            [list] => tree.as_list(list),
            _ => arguments,
        };
        if arguments.len() > MAX_DISTINCT_ARGUMENTS {
            let message = format!(
                "`$distinct` has {} arguments, more than the limit of {MAX_DISTINCT_ARGUMENTS}",
                arguments.len()
            );
            return Err(Box::new(tree.create_error(
                Status::InputError,
                head,
                message,
            )));
        }
        let mut terms: Vec<Term> = Vec::new();
        let mut disequations = Vec::new();
        for &argument in arguments {
            let term = match terms.first() {
                Some(&first) => self.check_term(bank, argument, bank.type_of(first))?,
                None => self.infer_term(bank, argument, None)?,
            };
            for &earlier_term in &terms {
                crate::limits::count_step();
                let equation = bank.make_equation(earlier_term, term);
                disequations.push(bank.make_negation(equation));
            }
            terms.push(term);
        }
        Ok(bank.make_conjunction(&disequations))
    }

    fn elaborate_arithmetic(
        &mut self,
        bank: &mut TermBank,
        head: NodeId,
        name: &str,
        arguments: &[NodeId],
        expected: Option<Type>,
    ) -> ElaborationResult<Term> {
        let Some(signature) = ArithmeticSignature::find(name) else {
            if is_defined_name(name) {
                let message = format!("expected a term, found the type `{name}`");
                return Err(type_error(self.tree, head, message));
            }
            return Err(reserved_name_error(self.tree, head));
        };
        self.features.has_interpreted_symbols = true;
        self.apply_generic(bank, head, arguments, expected, |bank, argument_type| {
            let function_type = signature.instantiate(bank, argument_type)?;
            let symbol = bank.signature.intern_overload(name, function_type);
            Some(bank.make_constant(symbol, &[]))
        })
    }
}

/// Returns the instance of equality, a quantifier, choice or description whose first argument has
/// `argument_type`.
fn instantiate_logical_constant(
    bank: &mut TermBank,
    symbol: Symbol,
    argument_type: Type,
) -> Option<Term> {
    let element_type = match bank.types.as_arrow(argument_type) {
        _ if symbol == Symbol::EQUAL => argument_type,
        Some((element_type, Type::BOOL)) => element_type,
        _ => return None,
    };
    Some(bank.make_constant(symbol, &[element_type]))
}
