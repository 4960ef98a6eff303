//! Writes clauses for E, and reads those that it prints.
//!
//! Symbols get generated names, so that no name of the input has a special meaning to E.

use crate::limits::with_stack_growth;
use crate::logic::{Formula, Term, TermBank, TermView, Type};
use crate::prepare::Clause;
use crate::tptp::syntax::{NodeId, NodeKind, SyntaxTree, Token};
use ahash::HashMap;
use std::fmt::Write;

/// The name of an input clause is this prefix followed by the clause's index.
pub const CLAUSE_NAME_PREFIX: char = 'i';

/// Maps the names in E's input and output to the terms that they stand for.
#[derive(Default)]
pub struct SymbolTable {
    terms_by_name: HashMap<String, Term>,
}

impl SymbolTable {
    /// Records that E's symbol `name` stands for `term`.
    pub fn insert(&mut self, name: &str, term: Term) {
        if !self.terms_by_name.contains_key(name) {
            self.terms_by_name.insert(name.to_owned(), term);
        }
    }

    /// Appends the first-order `clause` to `text` as a CNF statement.
    pub fn write_clause(
        &mut self,
        bank: &TermBank,
        clause_index: usize,
        clause: &Clause,
        text: &mut String,
    ) {
        let role = if clause.is_goal {
            "negated_conjecture"
        } else {
            "axiom"
        };
        _ = write!(text, "cnf({CLAUSE_NAME_PREFIX}{clause_index},{role},$false");
        for literal in &clause.literals {
            text.push('|');
            if let Formula::Equal(left, right) = bank.view_formula(literal.atom) {
                self.write_term(bank, left, text);
                text.push_str(if literal.positive { "=" } else { "!=" });
                self.write_term(bank, right, text);
            } else {
                if !literal.positive {
                    text.push('~');
                }
                self.write_term(bank, literal.atom, text);
            }
        }
        text.push_str(").\n");
    }

    fn write_term(&mut self, bank: &TermBank, term: Term, text: &mut String) {
        let (head, arguments) = bank.spine(term);
        if let TermView::Variable(number) = bank.view(head) {
            _ = write!(text, "X{number}");
            return;
        }
        let name_start = text.len();
        _ = write!(text, "s{}", head.index());
        self.insert(&text[name_start..], head);
        for (argument_index, &argument) in arguments.iter().enumerate() {
            text.push(if argument_index == 0 { '(' } else { ',' });
            with_stack_growth(|| self.write_term(bank, argument, text));
        }
        if !arguments.is_empty() {
            text.push(')');
        }
    }

    /// Reads a clause or a term of E's output, with its variables free. Returns `None` if `node`
    /// has an unknown symbol or does not have `expected_type`.
    pub fn read_term(
        &self,
        bank: &mut TermBank,
        file: &SyntaxTree,
        node: NodeId,
        expected_type: Type,
    ) -> Option<Term> {
        let children = file.children(node);
        let mut read_children = |child_type| -> Option<Vec<Term>> {
            children
                .iter()
                .map(|&child| with_stack_growth(|| self.read_term(bank, file, child, child_type)))
                .collect()
        };
        let term = match (file.kind(node), file.token_text(node)) {
            (NodeKind::Word(_), "$false") => Term::FALSE,
            (NodeKind::Word(_), "$true") => Term::TRUE,
            (NodeKind::Word(_), name) => {
                let head = *self.terms_by_name.get(name)?;
                let arguments = read_children(Type::INDIVIDUAL)?;
                let (parameter_types, _) = bank.types.uncurry(bank.type_of(head));
                if parameter_types.len() != arguments.len() {
                    return None;
                }
                bank.apply(head, &arguments)
            }
            (NodeKind::Variable(_), name) => {
                let number: u16 = name[1..].parse().ok()?;
                bank.make_variable(number.into(), Type::INDIVIDUAL)
            }
            (NodeKind::Not, _) => {
                let operands = read_children(Type::BOOL)?;
                bank.make_negation(operands[0])
            }
            (NodeKind::Infix(Token::Or), _) => {
                let literals = read_children(Type::BOOL)?;
                bank.make_disjunction(&literals)
            }
            (NodeKind::Infix(operator @ (Token::Equal | Token::Unequal)), _) => {
                let sides = read_children(Type::INDIVIDUAL)?;
                let equation = bank.make_equation(sides[0], sides[1]);
                bank.make_signed(equation, operator == Token::Equal)
            }
            (NodeKind::Binder(Token::Forall), _) => {
                let body = *children.last()?;
                with_stack_growth(|| self.read_term(bank, file, body, Type::BOOL))?
            }
            _ => return None,
        };
        (bank.type_of(term) == expected_type).then_some(term)
    }
}
