//! Caches the clauses of an input in a form that is independent of any term bank.
//!
//! Every search, and every later problem that includes the input, instantiates the cached clauses
//! in its own bank instead of clausifying again. The first search does so too: the input is
//! clausified in a separate bank. So the clauses that a search gets do not depend on the cache.

use super::clause::{Clause, Literal, Source, Statement};
use super::clausifier::Clausifier;
use super::introduced_symbols::{
    IntroducedDeclaration, IntroducedKind, IntroducedSymbols, SymbolOrigin,
};
use crate::limits::{count_step, with_stack_growth};
use crate::logic::{
    ContentHash, ContentHasher, Symbol, Term, TermBank, TermView, Type, TypeConstructor, TypeView,
};
use ahash::HashMap;
use smallvec::SmallVec;
use std::hash::Hash;

/// An index into the types, the terms or the symbols that the earlier instructions have created.
#[derive(Clone, Copy)]
struct NodeIndex(u32);

impl NodeIndex {
    fn resolve<T: Copy>(self, nodes: &[T]) -> T {
        nodes[self.0 as usize]
    }
}

type NodeList = SmallVec<NodeIndex, 3>;

fn resolve_list<T: Copy>(indices: &NodeList, nodes: &[T]) -> SmallVec<T, 8> {
    indices.iter().map(|index| index.resolve(nodes)).collect()
}

enum SymbolReference {
    /// A symbol of the problem, which has the same id in every bank.
    Input(Symbol),
    Introduced(NodeIndex),
}

/// Creates one type, introduced symbol or term. The term variants mirror those of `TermView`.
enum Instruction {
    TypeVariable(u32),
    TypeApplication(TypeConstructor, NodeList),
    IntroducedSymbol {
        kind: IntroducedKind,
        function: NodeIndex,
        function_hash: ContentHash,
        type_arity: u32,
        scheme: NodeIndex,
    },
    Constant(SymbolReference, NodeList),
    Variable {
        number: u32,
        ty: NodeIndex,
    },
    Bound {
        index: u32,
        ty: NodeIndex,
    },
    Applied(NodeIndex, NodeList),
    Lambda {
        parameter_type: NodeIndex,
        body: NodeIndex,
    },
}

#[derive(Clone, Copy)]
struct SignedNode {
    term: NodeIndex,
    sign: bool,
}

struct SerializedClause {
    literals: Vec<SignedNode>,
    /// The fields of `Source::Definition`, if the clause defines a name.
    definition: Option<SignedNode>,
}

pub(super) struct SerializedClauses {
    instructions: Vec<Instruction>,
    clauses: Vec<SerializedClause>,
}

impl SerializedClauses {
    /// Appends the clauses of `statement`, except those of definitions that `clausifier` has used.
    pub fn instantiate(
        &self,
        clausifier: &mut Clausifier,
        statement: Statement,
        clauses: &mut Vec<Clause>,
    ) {
        let terms = self.create_terms(clausifier.bank, clausifier.symbols);
        let first_clause_index = clauses.len();
        for clause in &self.clauses {
            let definition = clause.definition.map(|function| Source::Definition {
                function: function.term.resolve(&terms),
                positive: function.sign,
            });
            if definition.is_some_and(|definition| clausifier.is_definition_used(definition)) {
                continue;
            }
            let literals = clause.literals.iter().map(|literal| Literal {
                atom: literal.term.resolve(&terms),
                positive: literal.sign,
            });
            let source = definition.unwrap_or(statement.source);
            clauses.push(statement.make_clause(literals.collect(), source));
        }
        // A definition can have several clauses, so it is marked only after all have been added.
        for clause in &clauses[first_clause_index..] {
            if let Source::Definition { .. } = clause.source {
                clausifier.mark_definition_used(clause.source);
            }
        }
    }

    /// Executes the instructions in `bank`, and returns the terms that they create.
    fn create_terms(&self, bank: &mut TermBank, introduced: &mut IntroducedSymbols) -> Vec<Term> {
        let mut types = Vec::new();
        let mut symbols = Vec::new();
        let mut terms = Vec::with_capacity(self.instructions.len());
        for instruction in &self.instructions {
            count_step();
            match instruction {
                Instruction::TypeVariable(number) => types.push(bank.types.make_variable(*number)),
                Instruction::TypeApplication(constructor, arguments) => {
                    let arguments = resolve_list(arguments, &types);
                    types.push(bank.types.apply_constructor(*constructor, &arguments));
                }
                Instruction::IntroducedSymbol {
                    kind,
                    function,
                    function_hash,
                    type_arity,
                    scheme,
                } => {
                    let origin = SymbolOrigin {
                        kind: *kind,
                        function: function.resolve(&terms),
                    };
                    let declaration = IntroducedDeclaration {
                        function_hash: *function_hash,
                        type_arity: *type_arity as usize,
                        scheme: scheme.resolve(&types),
                    };
                    symbols.push(introduced.intern_symbol(bank, origin, |_| declaration));
                }
                Instruction::Constant(reference, type_arguments) => {
                    let symbol = match reference {
                        SymbolReference::Input(symbol) => *symbol,
                        SymbolReference::Introduced(index) => index.resolve(&symbols),
                    };
                    terms.push(bank.make_constant(symbol, &resolve_list(type_arguments, &types)));
                }
                Instruction::Variable { number, ty } => {
                    terms.push(bank.make_variable(*number, ty.resolve(&types)))
                }
                Instruction::Bound { index, ty } => {
                    terms.push(bank.make_bound(*index, ty.resolve(&types)))
                }
                Instruction::Applied(head, arguments) => {
                    let arguments = resolve_list(arguments, &terms);
                    terms.push(bank.apply(head.resolve(&terms), &arguments));
                }
                Instruction::Lambda {
                    parameter_type,
                    body,
                } => {
                    terms.push(
                        bank.make_lambda(parameter_type.resolve(&types), body.resolve(&terms)),
                    );
                }
            }
        }
        terms
    }
}

/// Clausifies statements in a bank of its own, and serializes their clauses.
pub(super) struct ClauseSerializer {
    bank: TermBank,
    hasher: ContentHasher,
    symbols: IntroducedSymbols,
}

impl ClauseSerializer {
    /// Clones `bank`, which must have every formula that will be serialized.
    pub fn new(bank: &TermBank) -> Self {
        Self {
            bank: bank.clone(),
            hasher: ContentHasher::default(),
            symbols: IntroducedSymbols::default(),
        }
    }

    pub fn serialize(&mut self, statement: Statement) -> SerializedClauses {
        let mut clauses = Vec::new();
        Clausifier::new(&mut self.bank, &mut self.hasher, &mut self.symbols)
            .add_clauses(statement, &mut clauses);
        let mut writer = InstructionWriter {
            bank: &self.bank,
            hasher: &mut self.hasher,
            symbols: &self.symbols,
            instructions: Vec::new(),
            type_indices: HashMap::default(),
            term_indices: HashMap::default(),
            symbol_indices: HashMap::default(),
        };
        let clauses = clauses
            .iter()
            .map(|clause| writer.write_clause(clause))
            .collect();
        SerializedClauses {
            instructions: writer.instructions,
            clauses,
        }
    }
}

/// Writes the instructions for terms in postorder, once for each shared node.
struct InstructionWriter<'a> {
    bank: &'a TermBank,
    hasher: &'a mut ContentHasher,
    symbols: &'a IntroducedSymbols,
    instructions: Vec<Instruction>,
    type_indices: HashMap<Type, NodeIndex>,
    term_indices: HashMap<Term, NodeIndex>,
    symbol_indices: HashMap<Symbol, NodeIndex>,
}

impl InstructionWriter<'_> {
    fn write_clause(&mut self, clause: &Clause) -> SerializedClause {
        let mut write_signed = |term, sign| SignedNode {
            term: self.write_term(term),
            sign,
        };
        let literals = clause
            .literals
            .iter()
            .map(|literal| write_signed(literal.atom, literal.positive))
            .collect();
        let definition = match clause.source {
            Source::Definition { function, positive } => Some(write_signed(function, positive)),
            _ => None,
        };
        SerializedClause {
            literals,
            definition,
        }
    }

    fn write_term(&mut self, term: Term) -> NodeIndex {
        if let Some(&index) = self.term_indices.get(&term) {
            return index;
        }
        let bank = self.bank;
        let instruction = with_stack_growth(|| match bank.view(term) {
            TermView::Constant(symbol, type_arguments) => {
                let reference = self.write_symbol(symbol);
                Instruction::Constant(reference, self.write_types(type_arguments))
            }
            TermView::Variable(number) => Instruction::Variable {
                number,
                ty: self.write_type(bank.type_of(term)),
            },
            TermView::Bound(index) => Instruction::Bound {
                index,
                ty: self.write_type(bank.type_of(term)),
            },
            TermView::Applied(head, arguments) => {
                let head = self.write_term(head);
                let arguments = arguments.iter().map(|&argument| self.write_term(argument));
                Instruction::Applied(head, arguments.collect())
            }
            TermView::Lambda(body) => Instruction::Lambda {
                parameter_type: self.write_type(bank.parameter_type_of(term)),
                body: self.write_term(body),
            },
        });
        self.instructions.push(instruction);
        assign_next_index(&mut self.term_indices, term)
    }

    fn write_symbol(&mut self, symbol: Symbol) -> SymbolReference {
        let Some(origin) = self.symbols.find_origin(symbol) else {
            return SymbolReference::Input(symbol);
        };
        if let Some(&index) = self.symbol_indices.get(&symbol) {
            return SymbolReference::Introduced(index);
        }
        let declaration = &self.bank.signature[symbol];
        let instruction = Instruction::IntroducedSymbol {
            kind: origin.kind,
            function: self.write_term(origin.function),
            function_hash: self.hasher.hash_term(self.bank, origin.function),
            type_arity: declaration.type_arity as u32,
            scheme: self.write_type(declaration.scheme),
        };
        self.instructions.push(instruction);
        SymbolReference::Introduced(assign_next_index(&mut self.symbol_indices, symbol))
    }

    fn write_types(&mut self, types: &[Type]) -> NodeList {
        types.iter().map(|&ty| self.write_type(ty)).collect()
    }

    fn write_type(&mut self, ty: Type) -> NodeIndex {
        if let Some(&index) = self.type_indices.get(&ty) {
            return index;
        }
        let instruction = match self.bank.types.view(ty) {
            TypeView::Variable(number) => Instruction::TypeVariable(*number),
            TypeView::Applied(constructor, arguments) => Instruction::TypeApplication(
                *constructor,
                with_stack_growth(|| self.write_types(arguments)),
            ),
        };
        self.instructions.push(instruction);
        assign_next_index(&mut self.type_indices, ty)
    }
}

fn assign_next_index<Node: Hash + Eq>(
    indices: &mut HashMap<Node, NodeIndex>,
    node: Node,
) -> NodeIndex {
    let index = NodeIndex(indices.len() as u32);
    let previous_index = indices.insert(node, index);
    debug_assert!(previous_index.is_none(), "a node was written twice");
    index
}
