//! Elaboration: translates syntax trees to typed terms.
//!
//! Elaboration is one recursive traversal that resolves names, checks types, gives undeclared
//! symbols TPTP's default types, expands `$let`, and moves type quantifiers to the front of a
//! formula. Types are inferred bottom-up. The expected type of a term only decides what the text
//! leaves open, such as whether an undeclared symbol is a predicate or a function.
//!
//! This file has the dispatch on the kind of a node and the connectives. The cases for
//! applications, binders and built-in symbols are in the submodules of those names.

mod application;
mod binders;
mod builtins;
mod defined_names;
mod errors;
mod scope;
mod types;

use super::error::ReadError;
use super::language::{Language, LanguageFeatures};
use super::printer::Printer;
use super::status::Status;
use super::syntax::{AnnotatedFormula, NameId, NodeId, NodeKind, SyntaxTree, Token};
use super::syntax_errors::describe_capitalized_name;
use crate::limits::with_stack_growth;
use crate::logic::{Connective, Dialect, Role, Term, TermBank, Type};
use errors::{ElaborationResult, syntax_error, type_error, unbound_variable_error};
use scope::{Binding, Scope};
use types::TypeElaborator;

/// The type quantifier that is equivalent, at some position, to a universal one at the front of
/// the formula. Rank-1 polymorphism allows no other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PrenexQuantifier {
    Universal,
    Existential,
    None,
}

impl PrenexQuantifier {
    /// Returns the value for the operand of a negation.
    fn negate(self) -> Self {
        match self {
            Self::Universal => Self::Existential,
            Self::Existential => Self::Universal,
            Self::None => Self::None,
        }
    }
}

/// What the elaborator has recorded about one name of the syntax tree.
#[derive(Clone, Copy, Default)]
struct NameEntry {
    /// A monomorphic constant with this name, and its arity.
    cached_constant: Option<(Term, u32)>,
    /// Whether a use in this file gave the name a default type.
    is_implicitly_declared: bool,
}

/// Elaborates the statements of one syntax tree into one term bank.
pub struct Elaborator<'a> {
    tree: &'a SyntaxTree,
    /// The features of the current statement.
    features: LanguageFeatures,
    scope: Scope,
    /// The number of enclosing `$let` expressions.
    let_depth: u32,
    names: Vec<NameEntry>,
}

/// Returns the role of `annotated`, or `None` if it is a type declaration.
pub fn parse_role(
    tree: &SyntaxTree,
    annotated: &AnnotatedFormula,
) -> Result<Option<Role>, ReadError> {
    match tree.token_text(annotated.role) {
        "type" => Ok(None),
        "conjecture" | "question" => Ok(Some(Role::Conjecture)),
        "negated_conjecture" => Ok(Some(Role::NegatedConjecture)),
        "axiom" | "hypothesis" | "definition" | "assumption" | "lemma" | "theorem"
        | "corollary" | "plain" | "interpretation" | "fi_domain" | "fi_functors"
        | "fi_predicates" | "unknown" => Ok(Some(Role::Axiom)),
        role => {
            let message = format!("unknown role `{role}`");
            Err(tree.create_error(Status::SyntaxError, annotated.role, message))
        }
    }
}

impl<'a> Elaborator<'a> {
    pub fn new(tree: &'a SyntaxTree) -> Self {
        Self {
            tree,
            features: LanguageFeatures::default(),
            scope: Scope::default(),
            let_depth: 0,
            names: vec![NameEntry::default(); tree.name_count()],
        }
    }

    /// Returns the features of the last statement.
    pub fn features(&self) -> LanguageFeatures {
        self.features
    }

    /// Adds the symbol or the type constructor that `annotated` declares to `bank`.
    pub fn elaborate_declaration(
        &mut self,
        bank: &mut TermBank,
        annotated: &AnnotatedFormula,
    ) -> Result<(), ReadError> {
        self.start_statement(annotated.language);
        let result = self
            .type_elaborator()
            .elaborate_declaration(bank, annotated.formula);
        result.map_err(|error| *error)
    }

    /// Returns the closed formula that `annotated` states.
    pub fn elaborate_statement(
        &mut self,
        bank: &mut TermBank,
        annotated: &AnnotatedFormula,
    ) -> Result<Term, ReadError> {
        self.start_statement(annotated.language);
        let result = match annotated.language {
            Language::Cnf | Language::Tcf => self.elaborate_clause(bank, annotated.formula),
            _ => self.elaborate_formula(bank, annotated.formula, PrenexQuantifier::Universal),
        };
        result.map_err(|error| *error)
    }

    /// Binds the variable `name` to `value` in the annotations of the last statement.
    pub fn bind_annotation_term(&mut self, name: NameId, value: Term) {
        self.scope.bind_value(name, value);
    }

    /// Binds the variable `name` to `ty` in the annotations of the last statement.
    pub fn bind_annotation_type(&mut self, name: NameId, ty: Type) {
        self.scope.bind_type(name, ty);
    }

    /// Elaborates a term in an annotation of the last statement.
    pub fn elaborate_annotation_term(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
        expected: Option<Type>,
    ) -> Result<Term, ReadError> {
        self.infer_term(bank, node, expected)
            .map_err(|error| *error)
    }

    /// Elaborates a type in an annotation of the last statement.
    pub fn elaborate_annotation_type(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
    ) -> Result<Type, ReadError> {
        let result = self.type_elaborator().elaborate_type(bank, node);
        result.map_err(|error| *error)
    }

    fn start_statement(&mut self, language: Language) {
        self.features = LanguageFeatures {
            dialect: language.dialect(),
            has_interpreted_symbols: false,
        };
        self.scope.clear();
        self.let_depth = 0;
    }

    fn type_elaborator(&mut self) -> TypeElaborator<'_> {
        TypeElaborator::new(self.tree, &mut self.scope, &mut self.features)
    }

    fn is_untyped(&self) -> bool {
        self.features.dialect == Dialect::Fof
    }

    fn is_higher_order(&self) -> bool {
        self.features.dialect == Dialect::Thf
    }

    fn elaborate_formula(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
        prenex: PrenexQuantifier,
    ) -> ElaborationResult<Term> {
        let term = self.elaborate_node(bank, node, Some(Type::BOOL), prenex)?;
        self.require_type(bank, node, term, Type::BOOL)
    }

    /// Elaborates a term of any type. `expected` only decides what the text leaves open.
    fn infer_term(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
        expected: Option<Type>,
    ) -> ElaborationResult<Term> {
        self.elaborate_node(bank, node, expected, PrenexQuantifier::None)
    }

    /// Elaborates a term that must have the type `expected`.
    #[inline(always)]
    fn check_term(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
        expected: Type,
    ) -> ElaborationResult<Term> {
        let term = self.elaborate_node(bank, node, Some(expected), PrenexQuantifier::None)?;
        self.require_type(bank, node, term, expected)
    }

    /// Handles the most frequent nodes, which are variables and cached constants, inline.
    #[inline(always)]
    fn elaborate_node(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
        expected: Option<Type>,
        prenex: PrenexQuantifier,
    ) -> ElaborationResult<Term> {
        match self.tree.kind(node) {
            NodeKind::Variable(name) => return self.elaborate_variable(bank, node, name),
            NodeKind::Word(name) if self.let_depth == 0 => {
                let arguments = self.tree.children(node);
                if let Some(constant) = self.find_cached_constant(name, arguments.len()) {
                    if arguments.is_empty() {
                        return Ok(constant);
                    }
                    return with_stack_growth(|| {
                        self.apply_arguments(bank, node, constant, arguments)
                    });
                }
            }
            _ => {}
        }
        with_stack_growth(|| self.elaborate_compound(bank, node, expected, prenex))
    }

    /// Overloads of a name differ in arity, so no later declaration invalidates a cache entry.
    #[inline]
    fn find_cached_constant(&self, name: NameId, arity: usize) -> Option<Term> {
        let (constant, cached_arity) = self.names[name.index()].cached_constant?;
        (cached_arity as usize == arity).then_some(constant)
    }

    fn elaborate_compound(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
        expected: Option<Type>,
        prenex: PrenexQuantifier,
    ) -> ElaborationResult<Term> {
        let tree = self.tree;
        let children = tree.children(node);
        match tree.kind(node) {
            NodeKind::Word(_)
            | NodeKind::Variable(_)
            | NodeKind::ConnectiveTerm(_)
            | NodeKind::Infix(Token::At) => self.elaborate_application(bank, node, expected),
            NodeKind::Number(token, name) => Ok(self.elaborate_numeral(bank, token, name)),
            NodeKind::Not => {
                let operand = self.elaborate_formula(bank, children[0], prenex.negate())?;
                Ok(bank.make_negation(operand))
            }
            NodeKind::Infix(operator @ (Token::Equal | Token::Unequal)) => {
                let left = self.infer_term(bank, children[0], None)?;
                if bank.type_of(left) == Type::BOOL && self.is_untyped() {
                    let message = "an equation needs terms, and this is a formula";
                    return Err(type_error(tree, children[0], message));
                }
                let right = self.check_term(bank, children[1], bank.type_of(left))?;
                Ok(build_binary_formula(bank, operator, left, right))
            }
            NodeKind::Infix(Token::Sequent) => {
                let antecedent = self.elaborate_formula_list(bank, children[0])?;
                let succedent = self.elaborate_formula_list(bank, children[1])?;
                let conjunction = bank.make_conjunction(&antecedent);
                let disjunction = bank.make_disjunction(&succedent);
                Ok(bank.make_binary(Connective::Implies, conjunction, disjunction))
            }
            NodeKind::Infix(operator) => self.elaborate_connective(bank, node, operator, prenex),
            NodeKind::Binder(binder) => self.elaborate_binder(bank, node, binder, prenex),
            NodeKind::Let => self.elaborate_let(bank, node, expected),
            NodeKind::List => self.elaborate_tuple(bank, node),
            NodeKind::Colon => Err(syntax_error(
                tree,
                node,
                "a declaration needs the role `type`",
            )),
            NodeKind::Assign => Err(syntax_error(tree, node, "`:=` is only allowed in a `$let`")),
        }
    }

    fn elaborate_connective(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
        operator: Token,
        prenex: PrenexQuantifier,
    ) -> ElaborationResult<Term> {
        let [left_prenex, right_prenex] = match operator {
            Token::And | Token::Or => [prenex; 2],
            Token::Implies => [prenex.negate(), prenex],
            Token::ImpliedBy => [prenex, prenex.negate()],
            Token::Nor | Token::Nand => [prenex.negate(); 2],
            Token::Iff | Token::Xor => [PrenexQuantifier::None; 2],
            _ => return Err(type_error(self.tree, node, "expected a term, found a type")),
        };
        let operands = self.tree.children(node);
        let mut formula = self.elaborate_formula(bank, operands[0], left_prenex)?;
        for &operand in &operands[1..] {
            let right = self.elaborate_formula(bank, operand, right_prenex)?;
            formula = build_binary_formula(bank, operator, formula, right);
        }
        Ok(formula)
    }

    fn elaborate_formula_list(
        &mut self,
        bank: &mut TermBank,
        list: NodeId,
    ) -> ElaborationResult<Vec<Term>> {
        let items = self.tree.as_list(&list).iter();
        items
            .map(|&item| self.check_term(bank, item, Type::BOOL))
            .collect()
    }

    #[inline]
    fn elaborate_variable(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
        name: NameId,
    ) -> ElaborationResult<Term> {
        let depth = self.scope.binder_depth();
        match self.scope.find_binding(name) {
            Some(Binding::Variable { level, ty }) => Ok(bank.make_bound(depth - 1 - level, ty)),
            Some(Binding::Value { level, value }) => Ok(bank.lift(value, depth - level)),
            Some(Binding::TypeVariable(_)) => Err(type_error(
                self.tree,
                node,
                "expected a term, found a type variable",
            )),
            None => Err(unbound_variable_error(self.tree, node)),
        }
    }

    #[inline]
    fn require_type(
        &self,
        bank: &mut TermBank,
        node: NodeId,
        term: Term,
        expected: Type,
    ) -> ElaborationResult<Term> {
        let actual = bank.type_of(term);
        if actual == expected {
            Ok(term)
        } else {
            Err(self.create_mismatch_error(bank, node, expected, actual))
        }
    }

    #[cold]
    fn create_mismatch_error(
        &self,
        bank: &mut TermBank,
        node: NodeId,
        expected: Type,
        actual: Type,
    ) -> Box<ReadError> {
        let (head, _) = self.tree.split_application(node);
        let subject = self.describe_head(head);
        let message = match (expected, actual) {
            (Type::BOOL, Type::INDIVIDUAL) if self.is_untyped() => match self.tree.kind(head) {
                NodeKind::Variable(_) => {
                    let explanation = describe_capitalized_name(self.tree.token_text(head));
                    format!("expected a formula, but {explanation}")
                }
                _ => format!("expected a formula, but {subject} makes a term"),
            },
            (Type::INDIVIDUAL, Type::BOOL) if self.is_untyped() => {
                format!("expected a term, but {subject} makes a formula")
            }
            _ => {
                let printer = Printer::new(bank, self.features.dialect);
                let expected = printer.format_type(expected);
                let actual = printer.format_type(actual);
                format!("expected type {expected}, but {subject} gives {actual}")
            }
        };
        type_error(self.tree, node, message)
    }

    /// Returns how an error message refers to `head`, the head of an application.
    fn describe_head(&self, head: NodeId) -> String {
        match self.tree.token_text(head) {
            "" => "this term".to_owned(),
            name => format!("`{name}`"),
        }
    }
}

/// Expresses a binary connective or equation of TPTP by the connectives of the term language.
fn build_binary_formula(bank: &mut TermBank, operator: Token, left: Term, right: Term) -> Term {
    let positive_formula = match operator {
        Token::And | Token::Nand => bank.make_binary(Connective::And, left, right),
        Token::Or | Token::Nor => bank.make_binary(Connective::Or, left, right),
        Token::Implies => bank.make_binary(Connective::Implies, left, right),
        Token::ImpliedBy => bank.make_binary(Connective::Implies, right, left),
        _ => bank.make_equation(left, right),
    };
    let is_negated = matches!(
        operator,
        Token::Nand | Token::Nor | Token::Xor | Token::Unequal
    );
    bank.make_signed(positive_formula, !is_negated)
}
