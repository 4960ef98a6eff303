//! Elaborates the constructs that bind names: quantifiers, λ, choice, description, `$let`, and the
//! implicit quantifiers of a clause.

use super::errors::{ElaborationResult, syntax_error, type_error, unsupported_error};
use super::types::{is_type_kind, split_bound_variable, split_declaration, split_last_child};
use super::{Elaborator, PrenexQuantifier};
use crate::limits::with_stack_growth;
use crate::logic::{Quantifier, Symbol, SymbolKind, Term, TermBank, Type};
use crate::tptp::syntax::{NameId, NodeId, NodeKind, Token};

/// A symbol that a `$let` declares.
#[derive(Clone, Copy)]
struct LocalSymbol {
    name: NameId,
    ty: Type,
}

impl Elaborator<'_> {
    pub(super) fn elaborate_binder(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
        binder: Token,
        prenex: PrenexQuantifier,
    ) -> ElaborationResult<Term> {
        let is_choice = matches!(binder, Token::Choice | Token::Description);
        if (binder == Token::Lambda && !self.is_higher_order()) || (is_choice && self.is_untyped())
        {
            return Err(syntax_error(
                self.tree,
                node,
                "this binder needs a `thf` formula",
            ));
        }
        let body_prenex = match (binder, prenex) {
            (Token::Forall | Token::ForallType, PrenexQuantifier::Universal)
            | (Token::Exists, PrenexQuantifier::Existential) => prenex,
            _ => PrenexQuantifier::None,
        };

        let (variables, body) = split_last_child(self.tree, node);
        let checkpoint = self.scope.checkpoint();
        let variable_types = self.bind_variables(bank, variables, body_prenex)?;
        if is_choice && variable_types.len() != 1 {
            let message = format!(
                "choice and description bind one variable, not {}",
                variable_types.len()
            );
            return Err(type_error(self.tree, node, message));
        }
        let mut term = if binder == Token::Lambda {
            self.infer_term(bank, body, None)?
        } else {
            self.elaborate_formula(bank, body, body_prenex)?
        };
        self.scope.rollback(checkpoint);

        for &ty in variable_types.iter().rev() {
            term = build_binder(bank, binder, ty, term);
        }
        Ok(term)
    }

    /// Adds `variables` to the scope, and returns the types of those that are term variables.
    fn bind_variables(
        &mut self,
        bank: &mut TermBank,
        variables: &[NodeId],
        prenex: PrenexQuantifier,
    ) -> ElaborationResult<Vec<Type>> {
        let tree = self.tree;
        let mut variable_types = Vec::with_capacity(variables.len());
        for &variable in variables {
            let (name, type_node) = split_bound_variable(tree, variable)?;
            let ty = match type_node {
                None => Type::INDIVIDUAL,
                Some(type_node) if self.is_untyped() => {
                    let message = "a typed variable needs a `tff` or `thf` formula";
                    return Err(syntax_error(tree, type_node, message));
                }
                Some(type_node) if is_type_kind(tree, type_node) => {
                    if prenex == PrenexQuantifier::None {
                        let feature = "a type quantifier that is not universal and outermost";
                        return Err(unsupported_error(tree, variable, feature));
                    }
                    self.scope.bind_new_type_variable(bank, name);
                    continue;
                }
                Some(type_node) => self.type_elaborator().elaborate_type(bank, type_node)?,
            };
            self.scope.bind_variable(name, ty);
            variable_types.push(ty);
        }
        Ok(variable_types)
    }

    /// Returns the universal closure of the clause at `node`.
    pub(super) fn elaborate_clause(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
    ) -> ElaborationResult<Term> {
        let checkpoint = self.scope.checkpoint();
        self.bind_free_variables(node);
        let mut formula = self.elaborate_formula(bank, node, PrenexQuantifier::Universal)?;
        for _ in 0..self.scope.binder_depth() {
            formula = bank.make_quantified(Quantifier::Forall, Type::INDIVIDUAL, formula);
        }
        self.scope.rollback(checkpoint);
        Ok(formula)
    }

    fn bind_free_variables(&mut self, node: NodeId) {
        match self.tree.kind(node) {
            NodeKind::Variable(name) if self.scope.find_binding(name).is_none() => {
                self.scope.bind_variable(name, Type::INDIVIDUAL);
            }
            NodeKind::Binder(_) => {}
            _ => {
                for &child in self.tree.children(node) {
                    with_stack_growth(|| self.bind_free_variables(child));
                }
            }
        }
    }

    /// Expands a `$let`. Its definitions are simultaneous and not recursive.
    pub(super) fn elaborate_let(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
        expected: Option<Type>,
    ) -> ElaborationResult<Term> {
        let tree = self.tree;
        if self.is_untyped() {
            return Err(syntax_error(
                tree,
                node,
                "`$let` needs a `tff` or `thf` formula",
            ));
        }
        let [declarations, definitions, body] = tree.children(node) else {
            return Err(syntax_error(
                tree,
                node,
                "`$let` takes types, definitions and a body",
            ));
        };
        let mut symbols = Vec::new();
        for &declaration in tree.as_list(declarations) {
            let (symbol_node, type_node) = split_declaration(tree, declaration)?;
            let NodeKind::Word(name) = tree.kind(symbol_node) else {
                unreachable!("`split_declaration` returns a word");
            };
            let ty = self
                .type_elaborator()
                .elaborate_symbol_type(bank, type_node)?;
            symbols.push(LocalSymbol { name, ty });
        }
        let mut values = Vec::new();
        for &definition in tree.as_list(definitions) {
            let (NodeKind::Assign, &[left, right]) =
                (tree.kind(definition), tree.children(definition))
            else {
                let message = "expected a definition of the form `name := term`";
                return Err(syntax_error(tree, definition, message));
            };
            if tree.kind(left) == NodeKind::List {
                values.extend(self.elaborate_tuple_definition(bank, &symbols, left, right)?);
            } else {
                values.push(self.elaborate_definition(bank, &symbols, left, right)?);
            }
        }
        let is_defined = |symbol: &LocalSymbol| values.iter().any(|&(name, _)| name == symbol.name);
        if values.len() != symbols.len() || !symbols.iter().all(is_defined) {
            let message = "`$let` must define each symbol that it declares, once";
            return Err(type_error(tree, node, message));
        }

        let checkpoint = self.scope.checkpoint();
        for (name, value) in values {
            self.scope.bind_value(name, value);
        }
        self.let_depth += 1;
        let term = self.infer_term(bank, *body, expected)?;
        self.let_depth -= 1;
        self.scope.rollback(checkpoint);
        Ok(term)
    }

    /// Elaborates `f(X, ...) := right`, and returns `f` with its value.
    fn elaborate_definition(
        &mut self,
        bank: &mut TermBank,
        symbols: &[LocalSymbol],
        left: NodeId,
        right: NodeId,
    ) -> ElaborationResult<(NameId, Term)> {
        let (head, parameters) = self.tree.split_application(left);
        let symbol = self.find_local_symbol(symbols, head)?;
        let checkpoint = self.scope.checkpoint();
        let mut parameter_types = Vec::new();
        let mut body_type = symbol.ty;
        for &parameter in &parameters {
            let (NodeKind::Variable(name), Some((parameter_type, result_type))) =
                (self.tree.kind(parameter), bank.types.as_arrow(body_type))
            else {
                let message = format!(
                    "expected one variable for each parameter of `{}`",
                    self.tree.token_text(head)
                );
                return Err(type_error(self.tree, parameter, message));
            };
            self.scope.bind_variable(name, parameter_type);
            parameter_types.push(parameter_type);
            body_type = result_type;
        }
        let mut value = self.check_term(bank, right, body_type)?;
        self.scope.rollback(checkpoint);
        for &ty in parameter_types.iter().rev() {
            value = bank.make_lambda(ty, value);
        }
        Ok((symbol.name, value))
    }

    /// Elaborates `[a, b, ...] := right`, and returns each symbol with its value.
    fn elaborate_tuple_definition(
        &mut self,
        bank: &mut TermBank,
        symbols: &[LocalSymbol],
        left: NodeId,
        right: NodeId,
    ) -> ElaborationResult<Vec<(NameId, Term)>> {
        let mut components = Vec::new();
        for &node in self.tree.children(left) {
            components.push(self.find_local_symbol(symbols, node)?);
        }
        let component_types: Vec<Type> = components.iter().map(|symbol| symbol.ty).collect();
        let tuple_type = self
            .type_elaborator()
            .build_tuple_type(bank, &component_types);
        let tuple = self.check_term(bank, right, tuple_type)?;
        let mut values = Vec::new();
        for (index, symbol) in components.iter().enumerate() {
            let Some(value) = project_tuple(bank, tuple, index) else {
                let feature = "destructuring a tuple that is not a literal";
                return Err(unsupported_error(self.tree, right, feature));
            };
            values.push((symbol.name, value));
        }
        Ok(values)
    }

    fn find_local_symbol(
        &self,
        symbols: &[LocalSymbol],
        node: NodeId,
    ) -> ElaborationResult<LocalSymbol> {
        let kind = self.tree.kind(node);
        let symbol = symbols
            .iter()
            .find(|symbol| kind == NodeKind::Word(symbol.name));
        symbol.copied().ok_or_else(|| {
            let message = format!("this `$let` does not declare {}", self.describe_head(node));
            type_error(self.tree, node, message)
        })
    }
}

/// Binds de Bruijn index 0 of `body`, which has the type `ty`, with `binder`.
fn build_binder(bank: &mut TermBank, binder: Token, ty: Type, body: Term) -> Term {
    let function = bank.make_lambda(ty, body);
    let symbol = match binder {
        Token::Lambda => return function,
        Token::Exists => Symbol::EXISTS,
        Token::Choice => Symbol::CHOICE,
        Token::Description => Symbol::DESCRIPTION,
        _ => Symbol::FORALL,
    };
    bank.apply_symbol(symbol, &[ty], &[function])
}

/// Returns the component at `index` of a tuple literal, or of a conditional between such tuples.
fn project_tuple(bank: &mut TermBank, tuple: Term, index: usize) -> Option<Term> {
    match bank.as_symbol_application(tuple)? {
        (symbol, _, components) if bank.signature[symbol].kind == SymbolKind::Tuple => {
            components.get(index).copied()
        }
        (Symbol::IF, _, &[condition, then_tuple, else_tuple]) => {
            let then_term = with_stack_growth(|| project_tuple(bank, then_tuple, index))?;
            let else_term = with_stack_growth(|| project_tuple(bank, else_tuple, index))?;
            if then_term == else_term {
                return Some(then_term);
            }
            let ty = bank.type_of(then_term);
            Some(bank.apply_symbol(Symbol::IF, &[ty], &[condition, then_term, else_term]))
        }
        _ => None,
    }
}
