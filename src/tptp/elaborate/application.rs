//! Elaborates applications, written `f(a, b)` or `f @ a @ b`, and resolves the symbols at their
//! heads. A name can be overloaded: the number of arguments selects one of its symbols.

use super::defined_names::is_system_name;
use super::errors::{ElaborationResult, syntax_error, type_error};
use super::types::classify_symbol;
use super::{Elaborator, build_binary_formula};
use crate::logic::{Symbol, SymbolKind, Term, TermBank, Type};
use crate::tptp::error::ReadError;
use crate::tptp::printer::Printer;
use crate::tptp::syntax::{NameId, NodeId, NodeKind, Token};
use smallvec::SmallVec;

impl Elaborator<'_> {
    pub(super) fn elaborate_application(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
        expected: Option<Type>,
    ) -> ElaborationResult<Term> {
        let tree = self.tree;
        if let NodeKind::Word(name) = tree.kind(node) {
            return self.apply_symbol(bank, node, name, tree.children(node), expected);
        }
        if !self.is_higher_order() {
            let message = "`@` and connectives as terms need a `thf` formula";
            return Err(syntax_error(tree, node, message));
        }
        let (head, arguments) = tree.split_application(node);
        match tree.kind(head) {
            NodeKind::Word(name) => self.apply_symbol(bank, head, name, &arguments, expected),
            NodeKind::ConnectiveTerm(operator) => {
                self.apply_connective(bank, head, operator, &arguments, expected)
            }
            _ => {
                let function = self.infer_term(bank, head, None)?;
                self.apply_arguments(bank, head, function, &arguments)
            }
        }
    }

    /// Checks `arguments` against the type of `function`, the term of `head`, and applies it.
    pub(super) fn apply_arguments(
        &mut self,
        bank: &mut TermBank,
        head: NodeId,
        function: Term,
        arguments: &[NodeId],
    ) -> ElaborationResult<Term> {
        let mut ty = bank.type_of(function);
        let mut terms = SmallVec::<Term, 8>::new();
        for &argument in arguments {
            let Some((parameter_type, result_type)) = bank.types.as_arrow(ty) else {
                return Err(self.create_arity_error(bank, head, function, arguments.len()));
            };
            terms.push(self.check_term(bank, argument, parameter_type)?);
            ty = result_type;
        }
        if !self.is_higher_order() && bank.types.as_arrow(ty).is_some() {
            return Err(self.create_arity_error(bank, head, function, arguments.len()));
        }
        Ok(bank.apply(function, &terms))
    }

    #[inline]
    fn apply_symbol(
        &mut self,
        bank: &mut TermBank,
        head: NodeId,
        name: NameId,
        arguments: &[NodeId],
        expected: Option<Type>,
    ) -> ElaborationResult<Term> {
        if self.let_depth > 0 && self.scope.find_binding(name).is_some() {
            let value = self.elaborate_variable(bank, head, name)?;
            return self.apply_arguments(bank, head, value, arguments);
        }
        // In `f(a) @ b`, only the arguments in parentheses select the overload.
        let arity = match self.tree.children(head) {
            [] => arguments.len(),
            parenthesized => parenthesized.len(),
        };
        if let Some(constant) = self.find_cached_constant(name, arity) {
            return self.apply_arguments(bank, head, constant, arguments);
        }
        let text = &**self.tree.name_text(name);
        if let Some(term) = self.apply_builtin(bank, head, text, arguments, expected)? {
            return Ok(term);
        }
        let symbol = self.resolve_symbol(bank, head, name, arity, expected)?;
        let type_arity = bank.signature[symbol].type_arity;
        let Some((type_arguments, term_arguments)) = arguments.split_at_checked(type_arity) else {
            let message = format!("`{text}` takes {type_arity} types before its arguments");
            return Err(type_error(self.tree, head, message));
        };
        let types = self
            .type_elaborator()
            .elaborate_types(bank, type_arguments)?;
        let constant = bank.make_constant(symbol, &types);
        if is_system_name(text) {
            // The constant is not cached, because every statement that uses it needs this flag.
            self.features.has_interpreted_symbols = true;
        } else if type_arity == 0 && has_arity(bank, symbol, arity) {
            self.names[name.index()].cached_constant = Some((constant, arity as u32));
        }
        self.apply_arguments(bank, head, constant, term_arguments)
    }

    /// Returns the symbol for a use of `name` with `arity` arguments, and declares it if necessary.
    fn resolve_symbol(
        &mut self,
        bank: &mut TermBank,
        head: NodeId,
        name: NameId,
        arity: usize,
        expected: Option<Type>,
    ) -> ElaborationResult<Symbol> {
        let overloads = bank.signature.find_symbols(self.tree.name_text(name));
        if let Some(&symbol) = overloads
            .iter()
            .find(|&&symbol| has_arity(bank, symbol, arity))
        {
            return Ok(symbol);
        }
        match overloads.first() {
            // This is a partial application in THF, and otherwise an arity error.
            Some(&symbol) if !self.can_overload_implicitly(bank, name, overloads) => Ok(symbol),
            _ => {
                self.names[name.index()].is_implicitly_declared = true;
                self.declare_implicitly(bank, head, arity, expected)
            }
        }
    }

    /// Returns true if `name`, which already has `overloads`, is untyped and can get another arity.
    fn can_overload_implicitly(&self, bank: &TermBank, name: NameId, overloads: &[Symbol]) -> bool {
        let is_untyped_name = self.is_untyped()
            || (!self.is_higher_order() && self.names[name.index()].is_implicitly_declared);
        is_untyped_name
            && overloads
                .iter()
                .all(|&symbol| has_default_type(bank, symbol))
    }

    /// Declares the symbol at `head` with TPTP's default type, whose arguments are individuals.
    fn declare_implicitly(
        &self,
        bank: &mut TermBank,
        head: NodeId,
        arity: usize,
        expected: Option<Type>,
    ) -> ElaborationResult<Symbol> {
        let name = self.tree.token_text(head);
        if bank.types.find_constructor(name).is_some() {
            let message = format!("expected a term, found the type `{name}`");
            return Err(type_error(self.tree, head, message));
        }
        let kind = classify_symbol(name);
        if kind == SymbolKind::DistinctObject {
            return Ok(bank
                .signature
                .declare_symbol(name, kind, 0, Type::INDIVIDUAL));
        }
        if self.is_higher_order() {
            return Err(type_error(
                self.tree,
                head,
                format!("`{name}` has no type declaration"),
            ));
        }
        let result_type = match expected {
            Some(Type::BOOL) => Type::BOOL,
            _ => Type::INDIVIDUAL,
        };
        let ty = bank
            .types
            .make_function(&vec![Type::INDIVIDUAL; arity], result_type);
        Ok(bank.signature.declare_symbol(name, kind, 0, ty))
    }

    /// Applies a connective that is used as a term, such as `(&)`.
    fn apply_connective(
        &mut self,
        bank: &mut TermBank,
        head: NodeId,
        operator: Token,
        arguments: &[NodeId],
        expected: Option<Type>,
    ) -> ElaborationResult<Term> {
        let function = match operator {
            Token::Not => bank.make_constant(Symbol::NOT, &[]),
            Token::Equal | Token::Unequal => {
                let instantiate =
                    |bank: &mut TermBank, ty| Some(build_operator_function(bank, operator, ty));
                return self.apply_generic(bank, head, arguments, expected, instantiate);
            }
            Token::At | Token::Arrow | Token::Star | Token::Sequent => {
                let message = "only a connective can be alone in parentheses";
                return Err(syntax_error(self.tree, head, message));
            }
            _ => build_operator_function(bank, operator, Type::BOOL),
        };
        self.apply_arguments(bank, head, function, arguments)
    }

    /// Applies an operator whose type argument is implicit. `instantiate` returns the operator for
    /// the type of its first argument, or `None` if it does not accept that type.
    pub(super) fn apply_generic(
        &mut self,
        bank: &mut TermBank,
        head: NodeId,
        arguments: &[NodeId],
        expected: Option<Type>,
        instantiate: impl FnOnce(&mut TermBank, Type) -> Option<Term>,
    ) -> ElaborationResult<Term> {
        let mut first_argument = None;
        let argument_type = if let Some(&node) = arguments.first() {
            let term = self.infer_term(bank, node, None)?;
            first_argument = Some(term);
            bank.type_of(term)
        } else if let Some((parameter_type, _)) = expected.and_then(|ty| bank.types.as_arrow(ty)) {
            parameter_type
        } else {
            let message = "the type of this operator cannot be inferred without an argument";
            return Err(type_error(self.tree, head, message));
        };
        let Some(function) = instantiate(bank, argument_type) else {
            let printer = Printer::new(bank, self.features.dialect);
            let ty = printer.format_type(argument_type);
            let message = format!(
                "`{}` does not take an argument of type {ty}",
                self.tree.token_text(head)
            );
            return Err(type_error(self.tree, head, message));
        };
        let function = bank.apply(function, first_argument.as_slice());
        let other_arguments = arguments.get(1..).unwrap_or_default();
        self.apply_arguments(bank, head, function, other_arguments)
    }

    /// Creates the error for applying `function`, which may have arguments already, to
    /// `argument_count` more.
    #[cold]
    fn create_arity_error(
        &self,
        bank: &TermBank,
        head: NodeId,
        function: Term,
        argument_count: usize,
    ) -> Box<ReadError> {
        let (_, applied_arguments) = bank.spine(function);
        let (parameters, _) = bank.types.uncurry(bank.type_of(function));
        let expected = applied_arguments.len() + parameters.len();
        let actual = applied_arguments.len() + argument_count;
        let subject = self.describe_head(head);
        let message = format!("{subject} has arity {expected}, but is given {actual} here");
        type_error(self.tree, head, message)
    }
}

/// Returns true if `symbol` takes `arity` types and terms in total. It does not allocate.
fn has_arity(bank: &TermBank, symbol: Symbol, arity: usize) -> bool {
    let declaration = &bank.signature[symbol];
    let mut parameter_count = declaration.type_arity;
    let mut ty = declaration.scheme;
    while let Some((_, result_type)) = bank.types.as_arrow(ty) {
        parameter_count += 1;
        ty = result_type;
    }
    parameter_count == arity
}

/// Returns true if `symbol` is a function or a predicate on individuals that a user has named.
fn has_default_type(bank: &TermBank, symbol: Symbol) -> bool {
    let declaration = &bank.signature[symbol];
    let (parameter_types, result_type) = bank.types.uncurry(declaration.scheme);
    declaration.kind == SymbolKind::Uninterpreted
        && declaration.type_arity == 0
        && parameter_types.iter().all(|&ty| ty == Type::INDIVIDUAL)
        && matches!(result_type, Type::INDIVIDUAL | Type::BOOL)
}

/// Builds `λx y. x operator y` for operands of type `ty`.
fn build_operator_function(bank: &mut TermBank, operator: Token, ty: Type) -> Term {
    let left = bank.make_bound(1, ty);
    let right = bank.make_bound(0, ty);
    let body = build_binary_formula(bank, operator, left, right);
    let inner_function = bank.make_lambda(ty, body);
    bank.make_lambda(ty, inner_function)
}
