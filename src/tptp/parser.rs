//! A recursive descent parser for the union of the TPTP grammars.
//!
//! Formulas, terms and types share one grammar here, and the elaborator distinguishes them. The
//! parser pushes finished nodes on a stack, from which their parent takes them as its children.

use super::error::ReadError;
use super::language::Language;
use super::names::is_lower_word;
use super::status::Status;
use super::syntax::{AnnotatedFormula, NameId, NodeId, NodeKind, Statement, SyntaxTree, Token};
use super::syntax_errors::{UnexpectedToken, describe_capitalized_name};
use crate::limits::with_stack_growth;
use ahash::{HashMap, HashMapExt};
use logos::{Lexer, Logos};
use std::borrow::Cow;

/// The maximum number of nested parentheses, negations and binders.
const MAX_NESTING_DEPTH: u32 = 250_000;
const NAME_CACHE_SIZE: usize = 256;
const INITIAL_NAME_CAPACITY: usize = 100;
const INITIAL_STACK_CAPACITY: usize = 64;

/// The error is boxed so that the results of the recursive functions fit in registers.
type ParseResult<T> = Result<T, Box<ReadError>>;

impl SyntaxTree {
    /// Parses `text`, which is the content of the file at `path`.
    pub fn parse(path: &str, text: String) -> Result<Self, ReadError> {
        let mut tree = Parser::new(path, &text)
            .parse_file()
            .map_err(|error| *error)?;
        tree.set_text(text);
        Ok(tree)
    }
}

struct Parser<'a> {
    path: &'a str,
    lexer: Lexer<'a, Token>,
    token: Token,
    tree: SyntaxTree,
    names: HashMap<Cow<'a, str>, NameId>,
    /// A direct-mapped cache in front of `names`, keyed by the text of the token.
    name_cache: [(&'a str, NameId); NAME_CACHE_SIZE],
    /// The finished children of the nodes that are being parsed.
    node_stack: Vec<NodeId>,
    nesting_depth: u32,
    /// The language of the current statement, if it is an annotated formula.
    language: Option<Language>,
}

impl<'a> Parser<'a> {
    fn new(path: &'a str, text: &'a str) -> Self {
        Self {
            path,
            lexer: Token::lexer(text),
            token: Token::End,
            tree: SyntaxTree::new(path, text.len()),
            names: HashMap::with_capacity(INITIAL_NAME_CAPACITY),
            name_cache: [("", NameId::default()); NAME_CACHE_SIZE],
            node_stack: Vec::with_capacity(INITIAL_STACK_CAPACITY),
            nesting_depth: 0,
            language: None,
        }
    }

    fn parse_file(mut self) -> ParseResult<SyntaxTree> {
        self.advance();
        while self.token != Token::End {
            let statement = self.parse_statement()?;
            self.tree.statements.push(statement);
        }
        Ok(self.tree)
    }

    fn parse_statement(&mut self) -> ParseResult<Statement> {
        self.language = None;
        self.language = match self.token_text() {
            "include" => None,
            keyword if let Some(language) = Language::from_keyword(keyword) => Some(language),
            "tpi" => {
                let message = "`tpi` instructions are not supported";
                return Err(self.create_error(Status::Inappropriate, message));
            }
            _ => return Err(self.reject_token("`cnf`, `fof`, `tcf`, `tff`, `thf` or `include`")),
        };
        self.advance();
        self.expect(Token::LeftParen, "`(`")?;
        let statement = match self.language {
            Some(language) => Statement::Formula(self.parse_annotated_formula(language)?),
            None => self.parse_include()?,
        };
        self.expect(Token::RightParen, "`)`")?;
        self.expect(Token::Dot, "`.`")?;
        Ok(statement)
    }

    /// Parses a file name, an optional formula selection and an optional space name.
    fn parse_include(&mut self) -> ParseResult<Statement> {
        if !matches!(self.token, Token::Word | Token::Quoted) {
            return Err(self.reject_token("a file name in single quotes"));
        }
        let path = self.parse_general_term()?;
        let mut selection = None;
        if self.accept(Token::Comma) {
            if self.token == Token::LeftBracket {
                selection = Some(self.parse_general_term()?);
            } else {
                self.expect(Token::Star, "a list of formula names or `*`")?;
            }
            if self.accept(Token::Comma) {
                self.parse_statement_name("a space name")?;
            }
        }
        Ok(Statement::Include { path, selection })
    }

    fn parse_annotated_formula(&mut self, language: Language) -> ParseResult<AnnotatedFormula> {
        let name = self.parse_statement_name("a formula name")?;
        self.expect(Token::Comma, "`,`")?;
        let role = self.parse_role()?;
        self.expect(Token::Comma, "`,`")?;
        let formula = self.parse_formula_or_binding()?;
        let mut source = None;
        if self.accept(Token::Comma) {
            source = Some(self.parse_general_term()?);
        }
        if self.accept(Token::Comma) {
            self.parse_general_term()?;
        }
        Ok(AnnotatedFormula {
            language,
            name,
            role,
            formula,
            source,
        })
    }

    fn parse_statement_name(&mut self, description: &str) -> ParseResult<NameId> {
        match self.token {
            Token::Word | Token::Quoted | Token::BackQuoted | Token::Integer => {
                Ok(self.take_name())
            }
            _ => Err(self.reject_token(description)),
        }
    }

    /// Parses a role, and skips its subrole.
    fn parse_role(&mut self) -> ParseResult<NodeId> {
        if self.token != Token::Word {
            return Err(self.reject_token("a role"));
        }
        if self.token_text() == "logic" {
            let message = "only classical logic is supported";
            return Err(self.create_error(Status::Inappropriate, message));
        }
        let offset = self.token_offset();
        let name = self.take_name();
        if self.token_text() == "-" {
            self.advance();
            self.parse_general_term()?;
        }
        Ok(self.tree.add_node(NodeKind::Word(name), offset, &[]))
    }

    /// Parses a general term, which is the grammar of annotations.
    fn parse_general_term(&mut self) -> ParseResult<NodeId> {
        let token = self.token;
        let offset = self.token_offset();
        let stack_start = self.node_stack.len();
        let kind = match token {
            Token::LeftBracket => self.parse_list(Self::parse_general_term)?,
            Token::Variable => NodeKind::Variable(self.take_name()),
            Token::Integer | Token::Rational | Token::Real => {
                NodeKind::Number(token, self.take_name())
            }
            Token::Word | Token::Quoted | Token::BackQuoted | Token::DistinctObject => {
                self.parse_word(Self::parse_general_term)?
            }
            // `$fof(...)`, `$fot(...)` and the like contain a formula or a term.
            Token::DollarWord => self.parse_word(Self::parse_formula_or_binding)?,
            _ => return Err(self.reject_token("a name, number or list")),
        };
        let left = self.reduce(kind, offset, stack_start);
        if !self.accept(Token::Colon) {
            return Ok(left);
        }
        let right = self.parse_nested(Self::parse_general_term)?;
        Ok(self.tree.add_node(NodeKind::Colon, offset, &[left, right]))
    }

    /// Parses a formula, `name : type` or `left := right`.
    fn parse_formula_or_binding(&mut self) -> ParseResult<NodeId> {
        let offset = self.token_offset();
        let left = self.parse_formula()?;
        let kind = match self.token {
            Token::Colon => NodeKind::Colon,
            Token::Assign => NodeKind::Assign,
            _ => return Ok(left),
        };
        self.advance();
        let right = self.parse_formula()?;
        Ok(self.tree.add_node(kind, offset, &[left, right]))
    }

    #[inline]
    fn parse_formula(&mut self) -> ParseResult<NodeId> {
        let first_operand = self.parse_unit_formula()?;
        if self.token.is_operator() {
            self.parse_binary_formula(first_operand)
        } else {
            Ok(first_operand)
        }
    }

    fn parse_binary_formula(&mut self, first_operand: NodeId) -> ParseResult<NodeId> {
        let first_operator = self.token;
        let mut formula = self.parse_operator_chain(first_operand)?;
        if first_operator.has_precedence_over(self.token) {
            formula = self.parse_operator_chain(formula)?;
        }
        if self.token.is_operator() {
            let message = format!(
                "TPTP has no precedence here: put parentheses around one side of `{}`",
                self.token_text()
            );
            return Err(self.create_error(Status::SyntaxError, message));
        }
        Ok(formula)
    }

    /// Parses the operator at the current token and the operands that follow `first_operand`.
    fn parse_operator_chain(&mut self, first_operand: NodeId) -> ParseResult<NodeId> {
        let operator = self.token;
        let offset = self.token_offset();
        let stack_start = self.node_stack.len();
        self.node_stack.push(first_operand);
        loop {
            self.advance();
            let mut operand = self.parse_unit_formula()?;
            if self.token.has_precedence_over(operator) {
                operand = self.parse_operator_chain(operand)?;
            }
            self.node_stack.push(operand);
            if self.token != operator || !operator.is_associative() {
                return Ok(self.reduce(NodeKind::Infix(operator), offset, stack_start));
            }
        }
    }

    /// Parses a unitary formula, or an equation between two of them.
    #[inline]
    fn parse_unit_formula(&mut self) -> ParseResult<NodeId> {
        let left = self.parse_unitary_formula()?;
        let operator = self.token;
        if !matches!(operator, Token::Equal | Token::Unequal) {
            return Ok(left);
        }
        let offset = self.token_offset();
        self.advance();
        let right = self.parse_unitary_formula()?;
        Ok(self
            .tree
            .add_node(NodeKind::Infix(operator), offset, &[left, right]))
    }

    /// Parses a formula that has no binary operator outside parentheses and binders.
    fn parse_unitary_formula(&mut self) -> ParseResult<NodeId> {
        let token = self.token;
        let offset = self.token_offset();
        let stack_start = self.node_stack.len();
        let kind = match token {
            Token::Variable => {
                let name = self.take_name();
                if self.token == Token::LeftParen {
                    return Err(self.reject_variable_arguments(name, offset));
                }
                NodeKind::Variable(name)
            }
            Token::Integer | Token::Rational | Token::Real => {
                NodeKind::Number(token, self.take_name())
            }
            Token::DistinctObject | Token::PolymorphicConstant => NodeKind::Word(self.take_name()),
            Token::DollarWord if self.token_text() == "$let" => {
                self.advance();
                self.expect(Token::LeftParen, "`(`")?;
                self.parse_sequence(Token::RightParen, Self::parse_formula_or_binding)?;
                NodeKind::Let
            }
            Token::Word | Token::Quoted | Token::BackQuoted | Token::DollarWord => {
                self.parse_word(Self::parse_formula)?
            }
            Token::LeftParen => return self.parse_nested(Self::parse_parenthesized),
            Token::LeftBracket => self.parse_list(Self::parse_formula_or_binding)?,
            Token::Not => self.parse_negation()?,
            Token::Forall
            | Token::Exists
            | Token::Lambda
            | Token::Choice
            | Token::Description
            | Token::ForallType => self.parse_binder()?,
            _ => return Err(self.reject_token("a formula or term")),
        };
        Ok(self.reduce(kind, offset, stack_start))
    }

    /// Parses a name, and pushes its parenthesized arguments if it has any.
    #[inline]
    fn parse_word(
        &mut self,
        parse_argument: impl Fn(&mut Self) -> ParseResult<NodeId>,
    ) -> ParseResult<NodeKind> {
        let name = self.take_name();
        if self.accept(Token::LeftParen) {
            self.parse_sequence(Token::RightParen, parse_argument)?;
        }
        Ok(NodeKind::Word(name))
    }

    /// Parses `~ formula`, or `~ @ formula` as older THF generators write it.
    fn parse_negation(&mut self) -> ParseResult<NodeKind> {
        self.advance();
        if self.language == Some(Language::Thf) {
            self.accept(Token::At);
        }
        let operand = self.parse_nested(Self::parse_unit_formula)?;
        self.node_stack.push(operand);
        Ok(NodeKind::Not)
    }

    fn parse_parenthesized(&mut self) -> ParseResult<NodeId> {
        self.advance();
        let token = self.token;
        let is_connective =
            token.is_operator() || matches!(token, Token::Not | Token::Equal | Token::Unequal);
        let inner = if is_connective && self.lexer.clone().next() == Some(Ok(Token::RightParen)) {
            let offset = self.token_offset();
            self.advance();
            self.tree
                .add_node(NodeKind::ConnectiveTerm(token), offset, &[])
        } else {
            self.parse_formula_or_binding()?
        };
        self.expect(Token::RightParen, "`)`")?;
        Ok(inner)
    }

    fn parse_binder(&mut self) -> ParseResult<NodeKind> {
        let binder = self.token;
        self.advance();
        self.expect(Token::LeftBracket, "`[`")?;
        self.parse_sequence(Token::RightBracket, |parser| match parser.token {
            Token::Variable => parser.parse_formula_or_binding(),
            _ => Err(parser.reject_token("a variable")),
        })?;
        self.expect(Token::Colon, "`:`")?;
        // The body of a type scheme may be a function type without parentheses.
        let body = if binder == Token::ForallType {
            self.parse_nested(Self::parse_formula)?
        } else {
            self.parse_nested(Self::parse_unit_formula)?
        };
        self.node_stack.push(body);
        Ok(NodeKind::Binder(binder))
    }

    fn parse_list(
        &mut self,
        parse_item: impl Fn(&mut Self) -> ParseResult<NodeId>,
    ) -> ParseResult<NodeKind> {
        self.advance();
        if !self.accept(Token::RightBracket) {
            self.parse_sequence(Token::RightBracket, parse_item)?;
        }
        Ok(NodeKind::List)
    }

    /// Pushes comma-separated items, and consumes the `terminator` after them.
    #[inline]
    fn parse_sequence(
        &mut self,
        terminator: Token,
        parse_item: impl Fn(&mut Self) -> ParseResult<NodeId>,
    ) -> ParseResult<()> {
        self.parse_nested(|parser| {
            loop {
                let item = parse_item(parser)?;
                parser.node_stack.push(item);
                if !parser.accept(Token::Comma) {
                    return Ok(());
                }
            }
        })?;
        let description = match terminator {
            Token::RightParen => "`,` or `)`",
            _ => "`,` or `]`",
        };
        self.expect(terminator, description)
    }

    /// Calls `parse` one nesting level deeper, and grows the call stack if necessary.
    #[inline]
    fn parse_nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        if self.nesting_depth >= MAX_NESTING_DEPTH {
            let message = format!("nesting is deeper than the limit of {MAX_NESTING_DEPTH}");
            return Err(self.create_error(Status::InputError, message));
        }
        self.nesting_depth += 1;
        let result = with_stack_growth(|| parse(self));
        self.nesting_depth -= 1;
        result
    }

    /// Creates a node whose children are the nodes on the stack from `stack_start` on.
    #[inline]
    fn reduce(&mut self, kind: NodeKind, offset: u32, stack_start: usize) -> NodeId {
        let node = self
            .tree
            .add_node(kind, offset, &self.node_stack[stack_start..]);
        self.node_stack.truncate(stack_start);
        node
    }

    /// Consumes the current token and returns its text as a name.
    #[inline]
    fn take_name(&mut self) -> NameId {
        let token = self.token;
        let text = self.token_text();
        self.advance();
        let hash = text.bytes().fold(0_usize, |hash, byte| {
            hash.wrapping_mul(31).wrapping_add(byte.into())
        });
        let cache_index = hash % NAME_CACHE_SIZE;
        let (cached_text, cached_name) = self.name_cache[cache_index];
        // Names are short, so an inlined loop is faster than a call of `memcmp`.
        if cached_text.len() == text.len()
            && std::iter::zip(cached_text.bytes(), text.bytes()).all(|(left, right)| left == right)
        {
            return cached_name;
        }
        let name = self.intern_name(token, text);
        self.name_cache[cache_index] = (text, name);
        name
    }

    /// Interns `text` in its canonical form, which has single quotes only if it needs them.
    fn intern_name(&mut self, token: Token, text: &'a str) -> NameId {
        let canonical_text = match token {
            Token::Quoted if is_lower_word(&text[1..text.len() - 1]) => {
                Cow::Borrowed(&text[1..text.len() - 1])
            }
            Token::BackQuoted => Cow::Owned(format!("'{}'", &text[1..])),
            _ => Cow::Borrowed(text),
        };
        let entry = self.names.entry(canonical_text);
        *entry.or_insert_with_key(|text| self.tree.add_name(text))
    }

    #[inline]
    fn advance(&mut self) {
        self.token = match self.lexer.next() {
            Some(token) => token.unwrap_or(Token::Invalid),
            None => Token::End,
        };
    }

    /// Consumes the current token if it is `token`, and returns whether it was.
    #[inline]
    fn accept(&mut self, token: Token) -> bool {
        let is_match = self.token == token;
        if is_match {
            self.advance();
        }
        is_match
    }

    #[inline]
    fn expect(&mut self, token: Token, description: &str) -> ParseResult<()> {
        if self.accept(token) {
            Ok(())
        } else {
            Err(self.reject_token(description))
        }
    }

    fn token_text(&self) -> &'a str {
        self.lexer.slice()
    }

    fn token_offset(&self) -> u32 {
        self.lexer.span().start as u32
    }

    /// Creates the error for the current token, where the grammar allows only `expected`.
    #[cold]
    fn reject_token(&self, expected: &str) -> Box<ReadError> {
        let (prefix, suffix) = self.lexer.source().split_at(self.token_offset() as usize);
        let unexpected = UnexpectedToken {
            token: self.token,
            text: self.token_text(),
            prefix,
            suffix,
        };
        let has_extensions = matches!(self.language, Some(Language::Tff | Language::Thf));
        if self.token == Token::Unsupported && has_extensions {
            let text = unexpected.escape_text();
            let message = format!("`{text}` belongs to a non-classical or extended TPTP language");
            return self.create_error(Status::Inappropriate, message);
        }
        self.create_error(Status::SyntaxError, unexpected.describe(expected))
    }

    /// Creates the error for the variable `name` at `offset`, which is followed by `(`.
    #[cold]
    fn reject_variable_arguments(&self, name: NameId, offset: u32) -> Box<ReadError> {
        let name = self.tree.name_text(name);
        let message = if self.language == Some(Language::Thf) {
            format!("`{name}` is a variable, so it must be applied with `@`")
        } else {
            describe_capitalized_name(name)
        };
        self.create_error_at(Status::SyntaxError, offset, message)
    }

    #[cold]
    fn create_error(&self, status: Status, message: impl Into<String>) -> Box<ReadError> {
        self.create_error_at(status, self.token_offset(), message.into())
    }

    fn create_error_at(&self, status: Status, offset: u32, message: String) -> Box<ReadError> {
        let text = self.lexer.source();
        Box::new(ReadError::at(
            status,
            self.path,
            text,
            offset as usize,
            message,
        ))
    }
}
