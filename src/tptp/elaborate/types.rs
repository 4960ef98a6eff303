//! Elaborates types and type declarations.

use super::defined_names::{format_tuple_name, is_defined_name, is_system_name};
use super::errors::{
    ElaborationResult, reserved_name_error, syntax_error, type_error, unbound_variable_error,
    unsupported_error,
};
use super::scope::{Binding, Scope};
use crate::limits::with_stack_growth;
use crate::logic::{Dialect, SymbolKind, TermBank, Type};
use crate::tptp::language::LanguageFeatures;
use crate::tptp::syntax::{NameId, NodeId, NodeKind, SyntaxTree, Token};
use crate::tptp::syntax_errors::describe_capitalized_name;

const DEPENDENT_TYPE: &str = "a dependent type";

/// Elaborates the types of one statement.
pub struct TypeElaborator<'a> {
    tree: &'a SyntaxTree,
    scope: &'a mut Scope,
    features: &'a mut LanguageFeatures,
}

impl<'a> TypeElaborator<'a> {
    pub fn new(
        tree: &'a SyntaxTree,
        scope: &'a mut Scope,
        features: &'a mut LanguageFeatures,
    ) -> Self {
        Self {
            tree,
            scope,
            features,
        }
    }

    /// Adds the symbol or type constructor of `name : type` to `bank`, unless it is there already.
    pub fn elaborate_declaration(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
    ) -> ElaborationResult<()> {
        let (symbol_node, type_node) = split_declaration(self.tree, node)?;
        let name = self.tree.token_text(symbol_node);
        if is_defined_name(name) {
            let message = format!("`{name}` is built in and cannot be declared");
            return Err(type_error(self.tree, symbol_node, message));
        }
        if name.starts_with('$') && !is_system_name(name) {
            return Err(reserved_name_error(self.tree, symbol_node));
        }
        let is_consistent = match self.find_constructor_arity(type_node)? {
            Some(arity) => {
                let existing = bank.types.find_constructor(name);
                let constructor =
                    existing.unwrap_or_else(|| bank.types.declare_constructor(name, arity));
                bank.types.arity(constructor) == arity
            }
            None => self.declare_symbol(bank, symbol_node, type_node)?,
        };
        if !is_consistent {
            let message = format!("`{name}` already has a different type");
            return Err(type_error(self.tree, symbol_node, message));
        }
        Ok(())
    }

    /// Declares a symbol. Returns false if that conflicts with an earlier declaration.
    fn declare_symbol(
        &mut self,
        bank: &mut TermBank,
        symbol_node: NodeId,
        type_node: NodeId,
    ) -> ElaborationResult<bool> {
        let name = self.tree.token_text(symbol_node);
        self.features.has_interpreted_symbols |= is_system_name(name);
        let scheme = self.elaborate_scheme(bank, type_node)?;
        let type_arity = self.scope.type_variable_count() as usize;
        let arity = type_arity + bank.types.uncurry(scheme).0.len();
        let overloads = bank.signature.find_symbols(name);
        if let Some(&existing) = overloads
            .iter()
            .find(|&&symbol| bank.arity(symbol) == arity)
        {
            let declaration = &bank.signature[existing];
            return Ok(declaration.type_arity == type_arity && declaration.scheme == scheme);
        }
        // Only a first-order declaration can overload a name, at another arity.
        if self.features.dialect == Dialect::Thf && !overloads.is_empty() {
            return Ok(false);
        }
        let kind = classify_symbol(name);
        if kind == SymbolKind::DistinctObject && (arity > 0 || scheme == Type::BOOL) {
            let message = format!("the distinct object {name} cannot be a function or a formula");
            return Err(type_error(self.tree, symbol_node, message));
        }
        bank.signature
            .declare_symbol(name, kind, type_arity, scheme);
        Ok(true)
    }

    /// Returns the number of type parameters if `node` is the kind of a type constructor.
    fn find_constructor_arity(&self, mut node: NodeId) -> ElaborationResult<Option<usize>> {
        let mut parameters = Vec::new();
        let mut is_dependent = false;
        while let kind @ (NodeKind::Infix(Token::Arrow) | NodeKind::Binder(Token::ForallType)) =
            self.tree.kind(node)
        {
            is_dependent |= kind == NodeKind::Binder(Token::ForallType);
            let (operands, result) = split_last_child(self.tree, node);
            self.collect_factors(operands, &mut parameters);
            node = result;
        }
        if !is_type_kind(self.tree, node) {
            return Ok(None);
        }
        for &parameter in &parameters {
            if is_dependent || !is_type_kind(self.tree, parameter) {
                return Err(unsupported_error(self.tree, parameter, DEPENDENT_TYPE));
            }
        }
        Ok(Some(parameters.len()))
    }

    /// Appends `nodes` to `factors`, with each product type replaced by its factors.
    fn collect_factors(&self, nodes: &[NodeId], factors: &mut Vec<NodeId>) {
        for &node in nodes {
            if self.tree.kind(node) == NodeKind::Infix(Token::Star) {
                with_stack_growth(|| self.collect_factors(self.tree.children(node), factors));
            } else {
                factors.push(node);
            }
        }
    }

    /// Elaborates the type of a symbol under any number of `!>` binders.
    fn elaborate_scheme(
        &mut self,
        bank: &mut TermBank,
        mut node: NodeId,
    ) -> ElaborationResult<Type> {
        while self.tree.kind(node) == NodeKind::Binder(Token::ForallType) {
            let (variables, body) = split_last_child(self.tree, node);
            for &variable in variables {
                let (name, kind) = split_bound_variable(self.tree, variable)?;
                if !kind.is_some_and(|kind| is_type_kind(self.tree, kind)) {
                    return Err(unsupported_error(self.tree, variable, DEPENDENT_TYPE));
                }
                self.scope.bind_new_type_variable(bank, name);
            }
            node = body;
        }
        self.elaborate_symbol_type(bank, node)
    }

    /// Elaborates the type of a symbol, which can be a function type in every dialect.
    pub fn elaborate_symbol_type(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
    ) -> ElaborationResult<Type> {
        if self.tree.kind(node) != NodeKind::Infix(Token::Arrow) {
            return self.elaborate_type(bank, node);
        }
        let (operands, result) = split_last_child(self.tree, node);
        let mut parameters = Vec::new();
        self.collect_factors(operands, &mut parameters);
        let parameter_types = self.elaborate_types(bank, &parameters)?;
        let result_type = with_stack_growth(|| self.elaborate_symbol_type(bank, result))?;
        Ok(bank.types.make_function(&parameter_types, result_type))
    }

    /// Elaborates the type of a variable or an argument, which is a function type only in THF.
    pub fn elaborate_type(&mut self, bank: &mut TermBank, node: NodeId) -> ElaborationResult<Type> {
        let tree = self.tree;
        with_stack_growth(|| match tree.kind(node) {
            NodeKind::Variable(name) => match self.scope.find_binding(name) {
                Some(Binding::TypeVariable(ty)) => Ok(ty),
                Some(_) => {
                    let message = format!(
                        "expected a type, found the term variable `{}`",
                        tree.token_text(node)
                    );
                    Err(type_error(tree, node, message))
                }
                None => Err(unbound_variable_error(tree, node)),
            },
            NodeKind::Infix(Token::Arrow) if self.features.dialect == Dialect::Thf => {
                self.elaborate_symbol_type(bank, node)
            }
            NodeKind::Infix(Token::Arrow) => {
                let message = "a variable or argument of function type needs a `thf` formula";
                Err(type_error(tree, node, message))
            }
            NodeKind::List => {
                let components = self.elaborate_types(bank, tree.children(node))?;
                Ok(self.build_tuple_type(bank, &components))
            }
            NodeKind::Word(_) | NodeKind::Infix(Token::At) => {
                self.elaborate_type_application(bank, node)
            }
            NodeKind::Binder(Token::ForallType) => {
                Err(unsupported_error(tree, node, "a type scheme inside a type"))
            }
            _ => Err(type_error(tree, node, "expected a type")),
        })
    }

    pub fn elaborate_types(
        &mut self,
        bank: &mut TermBank,
        nodes: &[NodeId],
    ) -> ElaborationResult<Vec<Type>> {
        nodes
            .iter()
            .map(|&node| self.elaborate_type(bank, node))
            .collect()
    }

    fn elaborate_type_application(
        &mut self,
        bank: &mut TermBank,
        node: NodeId,
    ) -> ElaborationResult<Type> {
        let (head, arguments) = self.tree.split_application(node);
        let name = match self.tree.token_text(head) {
            "$oType" => "$o",
            "$iType" => "$i",
            "$tType" => return Err(unsupported_error(self.tree, node, "`$tType` inside a type")),
            name => name,
        };
        let Some(constructor) = bank.types.find_constructor(name) else {
            return Err(type_error(
                self.tree,
                head,
                format!("`{name}` is not a declared type"),
            ));
        };
        let arity = bank.types.arity(constructor);
        if arity != arguments.len() {
            let message = format!("`{name}` takes {arity} types, not {}", arguments.len());
            return Err(type_error(self.tree, head, message));
        }
        let argument_types = self.elaborate_types(bank, &arguments)?;
        let ty = bank.types.apply_constructor(constructor, &argument_types);
        self.features.has_interpreted_symbols |= ty.is_numeric() || is_system_name(name);
        Ok(ty)
    }

    pub fn build_tuple_type(&mut self, bank: &mut TermBank, components: &[Type]) -> Type {
        self.features.has_interpreted_symbols = true;
        let name = format_tuple_name(components.len());
        let existing = bank.types.find_constructor(&name);
        let constructor =
            existing.unwrap_or_else(|| bank.types.declare_constructor(&name, components.len()));
        bank.types.apply_constructor(constructor, components)
    }

    /// Returns true if `node` is a type, at a position where a term is also allowed.
    pub fn is_type(&self, bank: &TermBank, node: NodeId) -> bool {
        let (head, _) = self.tree.split_application(node);
        match self.tree.kind(head) {
            NodeKind::Infix(Token::Arrow) => true,
            NodeKind::Variable(name) => {
                matches!(
                    self.scope.find_binding(name),
                    Some(Binding::TypeVariable(_))
                )
            }
            NodeKind::Word(name) => bank
                .types
                .find_constructor(self.tree.name_text(name))
                .is_some(),
            NodeKind::List => {
                let items = self.tree.children(node);
                items
                    .iter()
                    .all(|&item| with_stack_growth(|| self.is_type(bank, item)))
            }
            _ => false,
        }
    }
}

/// Returns the kind of a user's symbol called `name`.
pub fn classify_symbol(name: &str) -> SymbolKind {
    if name.starts_with('"') {
        SymbolKind::DistinctObject
    } else {
        SymbolKind::Uninterpreted
    }
}

/// Returns true if `node` is `$tType`, the kind of types.
pub fn is_type_kind(tree: &SyntaxTree, node: NodeId) -> bool {
    tree.token_text(node) == "$tType"
}

/// Returns the variables and the body of a binder, or the parameters and the result of an arrow.
pub fn split_last_child(tree: &SyntaxTree, node: NodeId) -> (&[NodeId], NodeId) {
    let children = tree.children(node).split_last();
    let (&last, others) = children.expect("a binder or an operator has children");
    (others, last)
}

/// Returns the two sides of `symbol : type`.
pub fn split_declaration(tree: &SyntaxTree, node: NodeId) -> ElaborationResult<(NodeId, NodeId)> {
    let (symbol, ty) = tree.split_colon(node);
    match (tree.kind(symbol), ty) {
        (NodeKind::Word(_), Some(ty)) if tree.children(symbol).is_empty() => Ok((symbol, ty)),
        (NodeKind::Variable(_), Some(_)) => Err(syntax_error(
            tree,
            symbol,
            describe_capitalized_name(tree.token_text(symbol)),
        )),
        _ => Err(syntax_error(
            tree,
            node,
            "expected a declaration of the form `name: type`",
        )),
    }
}

/// Returns the name and the optional type of an entry in the variable list of a binder.
pub fn split_bound_variable(
    tree: &SyntaxTree,
    node: NodeId,
) -> ElaborationResult<(NameId, Option<NodeId>)> {
    let (variable, ty) = tree.split_colon(node);
    match tree.kind(variable) {
        NodeKind::Variable(name) => Ok((name, ty)),
        _ => Err(syntax_error(tree, node, "expected a variable")),
    }
}
