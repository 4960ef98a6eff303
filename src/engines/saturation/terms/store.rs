//! The first-order encoding of the term bank's λ-terms, and its inverse.
//!
//! Encoded variable `i` is the bank's variable `i` or its type variable `i`. No clause has both.

use super::functor::{Functor, FunctorId, TermFlags};
use super::precedence_table::Precedence;
use super::table::TermTable;
use super::term_id::{TermId, TermList, are_distinct_variables};
use crate::engines::common::first_order_encoding::{
    Decoder, FunctorKind, decode_compound_term, decode_compound_type, flatten_term,
};
use crate::engines::saturation::relocation::{Liveness, Relocation};
use crate::limits::with_stack_growth;
use crate::logic::{ContentHash, Symbol, Term, TermBank, TermView, Type, TypeView};
use ahash::HashMap;
use std::ops::{Deref, DerefMut};

/// The cost of encoding or decoding one subterm.
const TRANSLATION_COST: u64 = 40;
/// The maximum number of subterms that one β-normalization is charged for.
const MAX_CHARGED_SIZE: u16 = 200;

// The stored clause features depend on these values.
const TYPE_NAME_HASH: ContentHash = ContentHash(0);
const APPLIED_VARIABLE_NAME_HASH: ContentHash = ContentHash(1);
const LAMBDA_NAME_HASH: ContentHash = ContentHash(2);

/// A term table together with the term bank that it encodes. It dereferences to the table.
pub struct TermStore {
    table: TermTable,
    bank: TermBank,
    precedence: Precedence,
    /// Whether functions and formulas can be arguments.
    is_higher_order_problem: bool,
    functors_by_kind: HashMap<FunctorKind, FunctorId>,
    encoded_term_cache: HashMap<Term, TermId>,
    encoded_type_cache: HashMap<Type, TermId>,
    decoded_term_cache: HashMap<TermId, Term>,
    decoded_type_cache: HashMap<TermId, Type>,
}

impl Deref for TermStore {
    type Target = TermTable;

    #[inline]
    fn deref(&self) -> &TermTable {
        &self.table
    }
}

impl DerefMut for TermStore {
    #[inline]
    fn deref_mut(&mut self) -> &mut TermTable {
        &mut self.table
    }
}

impl Decoder for TermStore {
    type Id = TermId;

    fn output_bank(&mut self) -> &mut TermBank {
        &mut self.bank
    }

    fn decode_type(&mut self, id: TermId) -> Type {
        TermStore::decode_type(self, id)
    }

    fn decode_term(&mut self, id: TermId, ty: Type) -> Term {
        self.decode(id, ty)
    }
}

impl TermStore {
    pub fn new(
        bank: TermBank,
        precedence: Precedence,
        is_higher_order_problem: bool,
        max_clause_size: u16,
    ) -> Self {
        let mut store = Self {
            table: TermTable::new(max_clause_size),
            bank,
            precedence,
            is_higher_order_problem,
            functors_by_kind: HashMap::default(),
            encoded_term_cache: HashMap::default(),
            encoded_type_cache: HashMap::default(),
            decoded_term_cache: HashMap::default(),
            decoded_type_cache: HashMap::default(),
        };
        let reserved_ids = [
            store.encode(Term::TRUE),
            store.encode(Term::FALSE),
            store.encode_type(Type::BOOL),
        ];
        assert_eq!(
            reserved_ids,
            [TermId::TRUE, TermId::FALSE, TermId::BOOL_TYPE]
        );
        store
    }

    pub fn bank(&self) -> &TermBank {
        &self.bank
    }

    pub fn bank_mut(&mut self) -> &mut TermBank {
        &mut self.bank
    }

    /// Frees the terms that are not subterms of those in `live`. The term bank keeps its own.
    pub fn collect_garbage(&mut self, live: Liveness<TermId>) -> Relocation<TermId> {
        let relocation = self.table.collect_garbage(live);
        self.encoded_term_cache
            .retain(|_, term| relocation.try_update(term));
        self.encoded_type_cache
            .retain(|_, ty| relocation.try_update(ty));
        self.decoded_term_cache.clear();
        self.decoded_type_cache.clear();
        relocation
    }

    pub fn has_functor(&self, kind: FunctorKind) -> bool {
        self.functors_by_kind.contains_key(&kind)
    }

    pub fn encode_type(&mut self, ty: Type) -> TermId {
        if let Some(&encoded) = self.encoded_type_cache.get(&ty) {
            return encoded;
        }
        let encoded = match self.bank.types.view(ty).clone() {
            TypeView::Variable(index) => TermId::variable(index as usize),
            TypeView::Applied(constructor, types) => {
                let arguments: TermList = types
                    .iter()
                    .map(|&ty| with_stack_growth(|| self.encode_type(ty)))
                    .collect();
                let functor = self.intern_functor(FunctorKind::Type(constructor));
                self.table.intern(functor, &arguments)
            }
        };
        self.encoded_type_cache.insert(ty, encoded);
        encoded
    }

    pub fn encode(&mut self, term: Term) -> TermId {
        if let TermView::Variable(index) = self.bank.view(term) {
            return TermId::variable(index as usize);
        }
        if let Some(&encoded) = self.encoded_term_cache.get(&term) {
            return encoded;
        }
        let flat_term = flatten_term(&mut self.bank, term);
        if let FunctorKind::Lambda(_) = flat_term.kind {
            self.table
                .charge(TRANSLATION_COST * u64::from(self.bank.size(term)));
        }
        let mut arguments = TermList::new();
        for &ty in &flat_term.type_arguments {
            arguments.push(self.encode_type(ty));
        }
        for &argument in &flat_term.term_arguments {
            arguments.push(with_stack_growth(|| self.encode(argument)));
        }
        let functor = self.intern_functor(flat_term.kind);
        let encoded = self.table.intern(functor, &arguments);
        self.encoded_term_cache.insert(term, encoded);
        self.table.charge(TRANSLATION_COST);
        encoded
    }

    pub fn decode_type(&mut self, ty: TermId) -> Type {
        if ty.is_variable() {
            return self.bank.types.make_variable(ty.index() as u32);
        }
        if let Some(&decoded) = self.decoded_type_cache.get(&ty) {
            return decoded;
        }
        let arguments = TermList::from(self.arguments(ty));
        let kind = self.functor(ty).kind;
        let decoded = decode_compound_type(self, kind, &arguments);
        self.decoded_type_cache.insert(ty, decoded);
        decoded
    }

    /// Decodes `term`. Only a variable needs `ty`, since any other term determines its type.
    pub fn decode(&mut self, term: TermId, ty: Type) -> Term {
        if term.is_variable() {
            return self.bank.make_variable(term.index() as u32, ty);
        }
        self.decode_non_variable(term)
    }

    pub fn decode_non_variable(&mut self, term: TermId) -> Term {
        if let Some(&decoded) = self.decoded_term_cache.get(&term) {
            return decoded;
        }
        let arguments = TermList::from(self.arguments(term));
        let decoded = self.decode_application(self.node(term).functor, &arguments);
        self.decoded_term_cache.insert(term, decoded);
        decoded
    }

    /// Returns the type of `term`, which must not be a variable.
    pub fn infer_type(&mut self, term: TermId) -> TermId {
        let result_type = self.functor(term).result_type;
        if result_type != TermId::NONE {
            return result_type;
        }
        let decoded = self.decode_non_variable(term);
        self.encode_type(self.bank.type_of(decoded))
    }

    /// Returns the βη-normal form of a λ-term or an applied variable with new `arguments`.
    pub(super) fn normalize_application(
        &mut self,
        functor: FunctorId,
        arguments: &[TermId],
    ) -> TermId {
        let is_normal = match self.functors()[functor.index()].kind {
            FunctorKind::AppliedVariable { .. } => arguments[1].is_variable(),
            _ => are_distinct_variables(arguments),
        };
        if is_normal {
            return self.table.intern(functor, arguments);
        }
        let term = self.decode_application(functor, arguments);
        let charged_size = self.bank.size(term).min(MAX_CHARGED_SIZE);
        self.table
            .charge(TRANSLATION_COST * u64::from(charged_size));
        self.encode(term)
    }

    fn decode_application(&mut self, functor: FunctorId, arguments: &[TermId]) -> Term {
        let Functor {
            kind, type_arity, ..
        } = self.functors()[functor.index()];
        self.table.charge(TRANSLATION_COST);
        decode_compound_term(self, kind, usize::from(type_arity), arguments)
    }

    fn intern_functor(&mut self, kind: FunctorKind) -> FunctorId {
        if let Some(&id) = self.functors_by_kind.get(&kind) {
            return id;
        }
        let functor = self.build_functor(kind);
        let id = self.table.add_functor(functor);
        self.functors_by_kind.insert(kind, id);
        id
    }

    fn build_functor(&mut self, kind: FunctorKind) -> Functor {
        let base = Functor {
            kind,
            type_arity: 0,
            size: 1,
            weight: 1,
            rank: 0,
            result_type: TermId::NONE,
            name_hash: TYPE_NAME_HASH,
            is_in_goal: false,
            is_introduced: false,
            flags: TermFlags::empty(),
        };
        match kind {
            FunctorKind::Type(_) => base,
            FunctorKind::AppliedVariable { .. } => Functor {
                type_arity: 1,
                size: 0,
                name_hash: APPLIED_VARIABLE_NAME_HASH,
                flags: TermFlags::HIGHER_ORDER | TermFlags::FLEX,
                ..base
            },
            FunctorKind::Lambda(function) => Functor {
                type_arity: self.bank.type_variable_bound(&[function]) as u16,
                size: self.bank.size(function).div_ceil(2),
                name_hash: LAMBDA_NAME_HASH,
                flags: TermFlags::HIGHER_ORDER | TermFlags::EXTENSIONAL,
                ..base
            },
            FunctorKind::Symbol { symbol, arity } => self.build_symbol_functor(symbol, arity),
        }
    }

    fn build_symbol_functor(&mut self, symbol: Symbol, arity: usize) -> Functor {
        let declaration = &self.bank.signature[symbol];
        let type_arity = declaration.type_arity as u16;
        let name_hash = declaration.content_hash;
        let mut ty = declaration.scheme;
        for _ in 0..arity {
            if let Some((_, result_type)) = self.bank.types.as_arrow(ty) {
                ty = result_type;
            }
        }
        let is_function = self.bank.types.as_arrow(ty).is_some();
        let is_connective =
            (Symbol::NOT..=Symbol::EXISTS).contains(&symbol) || symbol == Symbol::IF;
        let mut flags = TermFlags::empty();
        flags.set(TermFlags::HAS_CONNECTIVE, is_connective && !is_function);
        flags.set(
            TermFlags::EXTENSIONAL,
            self.is_higher_order_problem && (is_function || ty == Type::BOOL),
        );
        let result_type = if ty == Type::BOOL {
            TermId::BOOL_TYPE
        } else if self.bank.types.variable_bound(ty) == 0 {
            self.encode_type(ty)
        } else {
            TermId::NONE
        };
        let ordering = self.precedence.get(symbol);
        Functor {
            kind: FunctorKind::Symbol { symbol, arity },
            type_arity,
            size: 1,
            weight: ordering.weight,
            rank: u64::from(ordering.rank),
            result_type,
            name_hash,
            is_in_goal: ordering.is_in_goal,
            is_introduced: ordering.is_introduced,
            flags,
        }
    }
}
