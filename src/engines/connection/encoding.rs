//! Encodes typed, possibly higher-order clauses as untyped first-order clauses.
//!
//! The encoding is that of `common::first_order_encoding`, except for applied variables. The
//! engine's unifier is first-order, so these get a binary application functor, which is sound and
//! incomplete.

use super::ids::FunctorId;
use super::terms::{TermId, TermList, TermStore};
use crate::engines::common::first_order_encoding::{
    FlatTerm, FunctorKind, flatten_term, lift_term,
};
use crate::limits::with_stack_growth;
use crate::logic::{
    ContentHash, ContentHasher, Incompleteness, Problem, Symbol, Term, TermBank, TermView, Type,
    TypeView,
};
use crate::prepare::PreparedProblem;
use ahash::HashMap;
use smallvec::SmallVec;

pub struct FunctorInfo {
    pub kind: FunctorKind,
    /// The number of arguments, including types.
    pub arity: usize,
    /// The number of leading arguments that are the types at which a term functor is instantiated.
    pub type_arity: usize,
    pub hash: ContentHash,
    /// Whether it is a Skolem constant or type, whose name has no meaning in other problems.
    pub is_anonymous: bool,
    /// For a symbol, its constant at the type variables 0, 1, …, which is its head in an e-graph.
    pub congruence_head: Option<Term>,
    /// Whether it is the head of a literal.
    pub is_predicate: bool,
    /// The functor applied to the variables 0, 1, ….
    pub template: TermId,
}

impl FunctorInfo {
    /// Returns the index of the first argument that an equation may rewrite, or else the arity.
    /// The arguments of a λ-term or an application may be under a binder, where the kernel's
    /// congruence rule does not apply.
    pub fn first_rewritable_argument(&self) -> usize {
        match self.kind {
            FunctorKind::Symbol { .. } => self.type_arity,
            _ => self.arity,
        }
    }
}

/// What a variable of an encoded clause stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum VariableSource {
    /// The type variable with this index.
    Type(u32),
    Term(Term),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClauseOrigin {
    /// The clause with the same index in [`Prepared::clauses`].
    Prepared {
        input_index: Option<usize>,
        is_conjecture: bool,
    },
    Reflexivity,
    /// An axiom of symmetry, transitivity or congruence.
    EqualityAxiom,
}

#[derive(Clone, Copy)]
pub struct SignedAtom {
    pub atom: TermId,
    pub is_positive: bool,
}

pub struct EncodedClause {
    pub literals: SmallVec<SignedAtom, 4>,
    pub variable_count: u32,
    pub origin: ClauseOrigin,
    /// The source of each variable of a prepared clause. It is empty for other clauses.
    pub variable_sources: Box<[VariableSource]>,
}

impl EncodedClause {
    /// Returns true if this is a prepared clause with a positive equation.
    pub fn has_input_equation(&self, terms: &TermStore) -> bool {
        let is_equation = |literal: &SignedAtom| {
            literal.is_positive && terms.functor(literal.atom) == FunctorId::EQUALITY
        };
        matches!(self.origin, ClauseOrigin::Prepared { .. })
            && self.literals.iter().any(is_equation)
    }
}

/// The terms and the functors of a set of encoded clauses.
#[derive(Default)]
pub struct Encoding {
    pub terms: TermStore,
    pub functors: Vec<FunctorInfo>,
    /// The reasons why the problem may be unsatisfiable although the encoded clauses have a model.
    pub incompleteness: Incompleteness,
}

#[derive(Clone, Copy)]
struct CachedTerm {
    id: TermId,
    /// The clause whose variable numbering `id` uses.
    clause_index: u32,
}

pub struct Encoder<'a> {
    bank: &'a mut TermBank,
    hasher: &'a mut ContentHasher,
    problem: &'a Problem,
    encoding: Encoding,
    /// The functor of each kind and arity.
    functor_ids: HashMap<(FunctorKind, usize), FunctorId>,
    /// The last encoding of each term of `bank`.
    term_cache: Vec<CachedTerm>,
    clause_index: u32,
    /// The variables of the current clause, in order of first occurrence.
    variable_sources: Vec<VariableSource>,
}

impl<'a> Encoder<'a> {
    pub fn new(
        bank: &'a mut TermBank,
        hasher: &'a mut ContentHasher,
        problem: &'a Problem,
    ) -> Self {
        let mut encoder = Self {
            bank,
            hasher,
            problem,
            encoding: Encoding::default(),
            functor_ids: HashMap::default(),
            term_cache: Vec::new(),
            clause_index: 0,
            variable_sources: Vec::new(),
        };
        let kind = FunctorKind::Symbol {
            symbol: Symbol::EQUAL,
            arity: 2,
        };
        let equality = encoder.intern_functor(kind, 1, 3);
        assert_eq!(equality, FunctorId::EQUALITY);
        encoder.encoding.functors[equality.index()].is_predicate = true;
        encoder
    }

    pub fn functors(&self) -> &[FunctorInfo] {
        &self.encoding.functors
    }

    pub fn terms_mut(&mut self) -> &mut TermStore {
        &mut self.encoding.terms
    }

    pub fn into_encoding(self) -> Encoding {
        self.encoding
    }

    pub fn encode_clauses(&mut self, prepared: &PreparedProblem) -> Vec<EncodedClause> {
        self.encoding.incompleteness |= prepared.incompleteness;
        let mut clauses = Vec::with_capacity(prepared.clauses.len());
        for clause in &prepared.clauses {
            let mut literals = SmallVec::new();
            for literal in &clause.literals {
                let atom = self.encode_atom(literal.atom);
                literals.push(SignedAtom {
                    atom,
                    is_positive: literal.positive,
                });
            }
            let variable_sources = std::mem::take(&mut self.variable_sources).into_boxed_slice();
            clauses.push(EncodedClause {
                literals,
                variable_count: variable_sources.len() as u32,
                origin: ClauseOrigin::Prepared {
                    input_index: clause.input_index,
                    is_conjecture: clause.is_goal,
                },
                variable_sources,
            });
            self.clause_index += 1;
        }
        clauses
    }

    /// Returns the types of the term arguments of a symbol's functor, followed by its result type
    /// unless it is a predicate. Its type arguments are the variables 0, 1, ….
    pub fn encode_signature(&mut self, functor: FunctorId) -> TermList {
        let FunctorInfo {
            kind,
            type_arity,
            is_predicate,
            ..
        } = self.encoding.functors[functor.index()];
        let FunctorKind::Symbol { symbol, arity } = kind else {
            unreachable!("{functor:?} encodes {kind:?}, which is not a symbol")
        };
        self.variable_sources = (0..type_arity as u32).map(VariableSource::Type).collect();
        let mut signature = TermList::new();
        let mut result_type = self.bank.signature[symbol].scheme;
        for _ in 0..arity {
            let (parameter_type, rest) = self
                .bank
                .types
                .as_arrow(result_type)
                .expect("each argument has a parameter");
            signature.push(self.encode_type(parameter_type));
            result_type = rest;
        }
        if !is_predicate {
            signature.push(self.encode_type(result_type));
        }
        self.variable_sources.clear();
        signature
    }

    fn encode_atom(&mut self, atom: Term) -> TermId {
        let id = match self.bank.view(atom) {
            TermView::Variable(_) => {
                self.encoding.incompleteness |= Incompleteness::NOT_FIRST_ORDER;
                let flat_term = lift_term(self.bank, atom);
                self.encode_flat_term(&flat_term)
            }
            _ => self.encode_non_variable(atom),
        };
        let predicate = self.encoding.terms.functor(id);
        self.encoding.functors[predicate.index()].is_predicate = true;
        id
    }

    fn encode_term(&mut self, term: Term) -> TermId {
        let ty = self.bank.type_of(term);
        // Functions and truth values obey laws that the clauses do not state.
        if ty != Type::INDIVIDUAL && (ty == Type::BOOL || self.bank.types.as_arrow(ty).is_some()) {
            self.encoding.incompleteness |= Incompleteness::NOT_FIRST_ORDER;
        }
        let TermView::Variable(_) = self.bank.view(term) else {
            return self.encode_non_variable(term);
        };
        // A type variable may occur only in this variable's type, and a proof must instantiate it.
        if self.bank.has_type_variables(term) {
            self.encode_type(ty);
        }
        self.encode_variable(VariableSource::Term(term))
    }

    fn encode_non_variable(&mut self, term: Term) -> TermId {
        if self.term_cache.len() <= term.index() {
            let empty_entry = CachedTerm {
                id: TermId::NONE,
                clause_index: u32::MAX,
            };
            self.term_cache.resize(self.bank.term_count(), empty_entry);
        }
        let cached = self.term_cache[term.index()];
        if cached.clause_index == self.clause_index
            || (cached.id != TermId::NONE && cached.id.is_ground())
        {
            return cached.id;
        }
        let id = with_stack_growth(|| self.encode_uncached(term));
        self.term_cache[term.index()] = CachedTerm {
            id,
            clause_index: self.clause_index,
        };
        id
    }

    fn encode_uncached(&mut self, term: Term) -> TermId {
        let flat_term = flatten_term(self.bank, term);
        let type_arity = flat_term.type_arguments.len();
        let is_first_order = match flat_term.kind {
            FunctorKind::Symbol { symbol, arity }
                if type_arity == 0 || type_arity + arity <= self.bank.arity(symbol) =>
            {
                !symbol.is_logical() || symbol == Symbol::EQUAL
            }
            FunctorKind::Lambda(_) => false,
            _ => return self.encode_application(term),
        };
        if !is_first_order {
            self.encoding.incompleteness |= Incompleteness::NOT_FIRST_ORDER;
        }
        self.encode_flat_term(&flat_term)
    }

    /// Encodes an applied variable, or a polymorphic symbol with more arguments than its declared
    /// type has, with the binary application functor.
    fn encode_application(&mut self, term: Term) -> TermId {
        self.encoding.incompleteness |= Incompleteness::NOT_FIRST_ORDER;
        let (head, arguments) = self.bank.spine(term);
        let mut arguments = arguments.to_vec();
        let last_argument = arguments.pop().expect("an application has an argument");
        let function = self.bank.apply(head, &arguments);

        // The functor stands for the identity on functions, `λf: A > B. f`.
        let [domain, codomain] = [0, 1].map(|index| self.bank.types.make_variable(index));
        let function_type = self.bank.types.make_arrow(domain, codomain);
        let parameter = self.bank.make_bound(0, function_type);
        let identity = self.bank.make_lambda(function_type, parameter);
        let functor = self.intern_functor(FunctorKind::Lambda(identity), 2, 4);
        self.encoding.functors[functor.index()].hash = ContentHash::from_text("@");

        let types = [self.bank.type_of(last_argument), self.bank.type_of(term)];
        self.encode_compound(functor, &types, &[function, last_argument])
    }

    fn encode_flat_term(&mut self, term: &FlatTerm) -> TermId {
        let type_arity = term.type_arguments.len();
        let arity = type_arity + term.term_arguments.len();
        let functor = self.intern_functor(term.kind, type_arity, arity);
        self.encode_compound(functor, &term.type_arguments, &term.term_arguments)
    }

    fn encode_compound(
        &mut self,
        functor: FunctorId,
        types: &[Type],
        arguments: &[Term],
    ) -> TermId {
        let mut ids: TermList = types.iter().map(|&ty| self.encode_type(ty)).collect();
        ids.extend(arguments.iter().map(|&argument| self.encode_term(argument)));
        self.encoding.terms.intern(functor, &ids)
    }

    fn encode_type(&mut self, ty: Type) -> TermId {
        match self.bank.types.view(ty).clone() {
            TypeView::Variable(index) => {
                // A type variable may stand for `$o` or for a function type.
                self.encoding.incompleteness |= Incompleteness::NOT_FIRST_ORDER;
                self.encode_variable(VariableSource::Type(index))
            }
            TypeView::Applied(constructor, arguments) => {
                let functor =
                    self.intern_functor(FunctorKind::Type(constructor), 0, arguments.len());
                with_stack_growth(|| self.encode_compound(functor, &arguments, &[]))
            }
        }
    }

    fn encode_variable(&mut self, source: VariableSource) -> TermId {
        let index = self
            .variable_sources
            .iter()
            .position(|&known| known == source);
        let index = index.unwrap_or_else(|| {
            self.variable_sources.push(source);
            self.variable_sources.len() - 1
        });
        TermId::variable(index as u32)
    }

    fn intern_functor(&mut self, kind: FunctorKind, type_arity: usize, arity: usize) -> FunctorId {
        if let Some(&functor) = self.functor_ids.get(&(kind, arity)) {
            return functor;
        }
        let functor = FunctorId::new(self.encoding.functors.len());
        let variables: TermList = (0..arity as u32).map(TermId::variable).collect();
        let is_anonymous = match kind {
            FunctorKind::Type(constructor) => constructor >= self.problem.first_fresh_type,
            FunctorKind::Symbol { symbol, arity: 0 } => symbol >= self.problem.first_fresh_symbol,
            _ => false,
        };
        let hash = match kind {
            FunctorKind::Type(constructor) => {
                ContentHash::from_text(self.bank.types.name(constructor))
            }
            FunctorKind::Symbol { symbol, .. } => self.bank.signature[symbol].content_hash,
            FunctorKind::Lambda(function) => self.hasher.hash_term(self.bank, function),
            FunctorKind::AppliedVariable { .. } => {
                unreachable!("an applied variable is encoded with the application functor")
            }
        };
        let congruence_head = match kind {
            FunctorKind::Symbol { symbol, .. } => {
                let type_variables = self.bank.types.make_variables(type_arity);
                Some(self.bank.make_constant(symbol, &type_variables))
            }
            _ => None,
        };
        self.encoding.functors.push(FunctorInfo {
            kind,
            arity,
            type_arity,
            hash,
            is_anonymous,
            congruence_head,
            is_predicate: false,
            template: self.encoding.terms.intern(functor, &variables),
        });
        self.functor_ids.insert((kind, arity), functor);
        functor
    }
}
