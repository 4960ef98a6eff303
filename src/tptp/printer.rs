//! Prints types and terms as fully parenthesized TPTP, which reads back as the same term.
//!
//! Type variable `i` is printed as `Ti`. Free variable `i` is `Xi`, and so is the variable of a
//! statement's `i`th leading quantifier. Other bound variables are `Yi`, by de Bruijn level.

use crate::limits::with_stack_growth;
use crate::logic::{
    Connective, Dialect, Formula, Quantifier, Symbol, SymbolKind, Term, TermBank, TermView, Type,
    TypeConstructor, TypeView,
};
use ahash::HashSet;

pub struct Printer<'a> {
    /// The bank is mutable because printing η-expands the argument of a quantifier.
    bank: &'a mut TermBank,
    dialect: Dialect,
    output: String,
    /// The number of enclosing binders whose variable is called `Yi`.
    binder_depth: u32,
}

impl<'a> Printer<'a> {
    /// Creates a printer for terms that `dialect` can express.
    pub fn new(bank: &'a mut TermBank, dialect: Dialect) -> Self {
        Self {
            bank,
            dialect,
            output: String::new(),
            binder_depth: 0,
        }
    }

    pub(super) fn bank(&mut self) -> &mut TermBank {
        self.bank
    }

    /// Formats the closed `formula`, quantified over `type_variable_count` type variables.
    pub fn format_statement(&mut self, formula: Term, type_variable_count: usize) -> String {
        let (variables, body) = self.bank.open_universals(formula);
        let mut declarations = format_type_variables(type_variable_count);
        for (index, &variable) in variables.iter().enumerate() {
            let ty = self.bank.type_of(variable);
            declarations.push(self.format_variable(format!("X{index}"), ty));
        }
        let body = self.format_term(body);
        if declarations.is_empty() {
            body
        } else {
            format!("(! [{}] : {body})", declarations.join(", "))
        }
    }

    pub fn format_term(&mut self, term: Term) -> String {
        self.write_term(term);
        std::mem::take(&mut self.output)
    }

    pub fn format_type(&self, ty: Type) -> String {
        let (constructor, arguments) = match self.bank.types.view(ty) {
            TypeView::Variable(index) => return format!("T{index}"),
            TypeView::Applied(TypeConstructor::ARROW, _) => {
                let (parameters, result) = self.bank.types.uncurry(ty);
                return self.format_function_type(
                    &self.format_types(&parameters),
                    &self.format_type(result),
                );
            }
            TypeView::Applied(constructor, arguments) => {
                (*constructor, self.format_types(arguments))
            }
        };
        let name = self.bank.types.name(constructor);
        if name.starts_with('[') {
            format!("[{}]", arguments.join(","))
        } else if arguments.is_empty() {
            name.to_owned()
        } else if self.dialect == Dialect::Thf {
            format!("({name} @ {})", arguments.join(" @ "))
        } else {
            format!("{name}({})", arguments.join(","))
        }
    }

    /// Formats `name: kind`.
    pub(super) fn format_constructor_declaration(&self, constructor: TypeConstructor) -> String {
        let parameters = vec!["$tType".to_owned(); self.bank.types.arity(constructor)];
        let kind = self.format_function_type(&parameters, "$tType");
        format!(
            "{}: {}",
            self.bank.types.name(constructor),
            strip_parentheses(&kind)
        )
    }

    /// Formats `name: type`.
    pub(super) fn format_symbol_declaration(&self, symbol: Symbol) -> String {
        let declaration = &self.bank.signature[symbol];
        let name = &declaration.name;
        let ty = self.format_type(declaration.scheme);
        match declaration.type_arity {
            0 => format!("{name}: {}", strip_parentheses(&ty)),
            count => format!(
                "{name}: !> [{}] : {ty}",
                format_type_variables(count).join(", ")
            ),
        }
    }

    fn format_types(&self, types: &[Type]) -> Vec<String> {
        types
            .iter()
            .map(|&ty| with_stack_growth(|| self.format_type(ty)))
            .collect()
    }

    fn format_function_type(&self, parameters: &[String], result: &str) -> String {
        match parameters.len() {
            0 => result.to_owned(),
            2.. if self.dialect != Dialect::Thf => {
                format!("(({}) > {result})", parameters.join(" * "))
            }
            _ => format!("({} > {result})", parameters.join(" > ")),
        }
    }

    fn format_variable(&self, name: String, ty: Type) -> String {
        if self.dialect == Dialect::Fof {
            name
        } else {
            format!("{name}: {}", self.format_type(ty))
        }
    }

    fn write_term(&mut self, term: Term) {
        with_stack_growth(|| match self.bank.view_formula(term) {
            Formula::Not(operand) => match self.bank.view_formula(operand) {
                Formula::Equal(left, right) => self.write_list("(", &[left, right], " != ", ")"),
                _ => self.write_list("(~ ", &[operand], "", ")"),
            },
            Formula::Binary(connective, left, right) => self.write_binary(connective, left, right),
            Formula::Equal(left, right) => self.write_list("(", &[left, right], " = ", ")"),
            Formula::Quantified(Quantifier::Forall, predicate) => self.write_binder("!", predicate),
            Formula::Quantified(Quantifier::Exists, predicate) => self.write_binder("?", predicate),
            Formula::Truth(_) | Formula::If(..) | Formula::Atom => self.write_application(term),
        });
    }

    /// Writes a binary formula. A left-nested conjunction or disjunction is flattened.
    fn write_binary(&mut self, connective: Connective, mut left: Term, right: Term) {
        let operator = match connective {
            Connective::And => " & ",
            Connective::Or => " | ",
            Connective::Implies => " => ",
            Connective::Iff => " <=> ",
        };
        let mut operands = vec![right];
        while matches!(connective, Connective::And | Connective::Or)
            && let Formula::Binary(inner_connective, first, second) = self.bank.view_formula(left)
            && inner_connective == connective
        {
            operands.push(second);
            left = first;
        }
        operands.push(left);
        operands.reverse();
        self.write_list("(", &operands, operator, ")");
    }

    fn write_list(&mut self, prefix: &str, terms: &[Term], separator: &str, suffix: &str) {
        self.output.push_str(prefix);
        for (index, &term) in terms.iter().enumerate() {
            if index > 0 {
                self.output.push_str(separator);
            }
            self.write_term(term);
        }
        self.output.push_str(suffix);
    }

    /// Writes `binder` with the parameter and the body of `function`, η-expanded if necessary.
    fn write_binder(&mut self, binder: &str, function: Term) {
        let (ty, body) = self.bank.open_lambda(function);
        let variable = self.format_variable(format!("Y{}", self.binder_depth), ty);
        self.binder_depth += 1;
        self.write_list(&format!("({binder} [{variable}] : "), &[body], "", ")");
        self.binder_depth -= 1;
    }

    fn write_application(&mut self, term: Term) {
        let (head, arguments) = self.bank.spine(term);
        let arguments = arguments.to_vec();
        match self.bank.view(head) {
            TermView::Variable(index) => self.write_call(&format!("X{index}"), &[], &arguments),
            TermView::Bound(index) => {
                let level = self.binder_depth - 1 - index;
                self.write_call(&format!("Y{level}"), &[], &arguments);
            }
            TermView::Constant(symbol, types) => {
                let types = self.format_types(types);
                self.write_symbol_application(term, symbol, &types, &arguments);
            }
            TermView::Lambda(_) | TermView::Applied(..) => self.write_binder("^", term),
        }
    }

    /// Writes `term`, which is `symbol` applied to `types` and `arguments`.
    fn write_symbol_application(
        &mut self,
        term: Term,
        symbol: Symbol,
        types: &[String],
        arguments: &[Term],
    ) {
        let declaration = self.bank.signature[symbol].clone();
        let name = &*declaration.name;
        let is_higher_order = self.dialect == Dialect::Thf;
        // The reader infers the types of these symbols from their arguments.
        let has_implicit_types = symbol == Symbol::IF
            || matches!(
                declaration.kind,
                SymbolKind::Interpreted | SymbolKind::Tuple
            );
        if is_higher_order {
            // The reader selects among the overloads of a name by the number of arguments.
            let is_overloaded = self.bank.signature.find_symbols(name).len() > 1;
            let arity = self.bank.arity(symbol) - declaration.type_arity;
            if arguments.len() < arity && (has_implicit_types || is_overloaded) {
                return self.write_binder("^", term);
            }
            if arguments.len() > arity && is_overloaded {
                self.output.push('(');
                self.write_head_and_arguments(&format!("{name}("), types, &arguments[..arity], ",");
                return self.write_list(" @ ", &arguments[arity..], " @ ", ")");
            }
        }
        match (symbol, declaration.kind) {
            (Symbol::CHOICE, _) if !is_higher_order => self.write_binder("#", arguments[0]),
            (Symbol::DESCRIPTION, _) if !is_higher_order => self.write_binder("@-", arguments[0]),
            (_, SymbolKind::Tuple) => self.write_list("[", arguments, ",", "]"),
            // In a typed formula, a bare numeral would have a numeric type.
            (_, SymbolKind::Interpreted)
                if declaration.scheme == Type::INDIVIDUAL && self.dialect != Dialect::Fof =>
            {
                self.output.push_str(&format!("$fot({name})"));
            }
            _ if has_implicit_types => self.write_call(name, &[], arguments),
            _ => self.write_call(name, types, arguments),
        }
    }

    fn write_call(&mut self, name: &str, types: &[String], arguments: &[Term]) {
        if types.is_empty() && arguments.is_empty() {
            self.output.push_str(name);
        } else if self.dialect == Dialect::Thf {
            self.write_head_and_arguments(&format!("({name} @ "), types, arguments, " @ ");
        } else {
            self.write_head_and_arguments(&format!("{name}("), types, arguments, ",");
        }
    }

    /// Writes `head`, then `types` and `arguments` as one list, and a closing parenthesis.
    fn write_head_and_arguments(
        &mut self,
        head: &str,
        types: &[String],
        arguments: &[Term],
        separator: &str,
    ) {
        self.output.push_str(head);
        self.output.push_str(&types.join(separator));
        if !types.is_empty() && !arguments.is_empty() {
            self.output.push_str(separator);
        }
        self.write_list("", arguments, separator, ")");
    }
}

fn format_type_variables(count: usize) -> Vec<String> {
    (0..count)
        .map(|index| format!("T{index}: $tType"))
        .collect()
}

fn strip_parentheses(text: &str) -> &str {
    let inner = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    inner.unwrap_or(text)
}

/// Returns the least expressive dialect in which all of `terms` can be printed.
pub(super) fn find_least_dialect(bank: &mut TermBank, terms: &[Term]) -> Dialect {
    let mut dialect = Dialect::Fof;
    let mut visited = HashSet::default();
    let mut stack = terms.to_vec();
    while let Some(term) = stack.pop() {
        crate::limits::count_step();
        if !visited.insert(term) {
            continue;
        }
        if bank.is_function(term) {
            return Dialect::Thf;
        }
        let Some((symbol, types, arguments)) = bank.as_symbol_application(term) else {
            if matches!(bank.view(term), TermView::Applied(..)) {
                return Dialect::Thf;
            }
            dialect = dialect.max(find_type_dialect(bank, bank.type_of(term)));
            continue;
        };
        for &ty in types {
            if symbol != Symbol::EQUAL || ty != Type::BOOL {
                dialect = dialect.max(find_type_dialect(bank, ty));
            }
        }
        let is_fof_symbol = match symbol {
            Symbol::CHOICE | Symbol::DESCRIPTION | Symbol::IF => false,
            _ if symbol.is_logical() => true,
            _ => {
                types.is_empty()
                    && matches!(bank.type_of(term), Type::INDIVIDUAL | Type::BOOL)
                    && arguments
                        .iter()
                        .all(|&term| bank.type_of(term) == Type::INDIVIDUAL)
            }
        };
        if !is_fof_symbol {
            dialect = dialect.max(Dialect::Tff);
        }
        match (symbol, arguments) {
            (
                Symbol::FORALL | Symbol::EXISTS | Symbol::CHOICE | Symbol::DESCRIPTION,
                &[predicate],
            ) => {
                let (_, body) = bank.open_lambda(predicate);
                stack.push(body);
            }
            _ => stack.extend(arguments),
        }
    }
    dialect
}

/// Returns the least expressive dialect that has variables of type `ty`.
pub(super) fn find_type_dialect(bank: &TermBank, ty: Type) -> Dialect {
    if ty == Type::INDIVIDUAL {
        Dialect::Fof
    } else if bank.types.contains_constructor(ty, TypeConstructor::ARROW) {
        Dialect::Thf
    } else {
        Dialect::Tff
    }
}
