//! The hash-consed store of terms.
//!
//! Every term is created here, by `make_constant`, `make_variable`, `make_bound`, `apply` or
//! `make_lambda`. They check types and normalize, so no ill-typed or non-normal term has an id.
//! The operations in the sibling modules only read nodes and call these constructors.

mod storage;

pub use storage::StoredBank;

use super::contents::Contents;
use super::first_order::classify_constant;
use super::intern_cache::{InternCache, InternKey};
use super::signature::{Signature, Symbol};
use super::term::{Term, TermList, TermView};
use super::types::{Type, TypeBank, TypeCheckpoint};
use crate::paging::{PagedTable, PagedVec};
use ahash::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};
use std::hash::{BuildHasher, Hasher};

/// The number of terms in a small problem, so that reading one grows no table.
const INITIAL_TERM_CAPACITY: usize = 800;
/// A rollback scans the intern table, instead of looking up each deleted term, if the table has at
/// most this many entries for each of those.
const MAX_SCANNED_ENTRIES_PER_DELETION: usize = 32;
/// The seeds are fixed, since a stored intern table is read by other processes.
const HASH_BUILDER: RandomState = RandomState::with_seeds(1, 2, 3, 4);

#[derive(Clone, Copy, PartialEq, Eq)]
enum NodeKind {
    Constant,
    Variable,
    Bound,
    Applied,
    Lambda,
}

#[derive(Clone, Copy)]
struct Node {
    kind: NodeKind,
    /// The symbol of a constant, the number of a variable, a de Bruijn index, the head of an
    /// application, or the body of a λ-term.
    head: u32,
    ty: Type,
    /// The start of the node's range in `TermBank::arguments`, or for a constant in
    /// `TermBank::type_arguments`.
    first_argument_index: u32,
    argument_count: u32,
    /// One more than the greatest loose de Bruijn index, or 0 if there is none.
    loose_bound: u32,
    /// The number of nodes in the term as a tree, saturating.
    size: u16,
    contents: Contents,
}

/// The types, symbols and terms of one problem.
#[derive(Clone)]
pub struct TermBank {
    pub types: TypeBank,
    pub signature: Signature,
    nodes: PagedVec<Node>,
    arguments: PagedVec<Term>,
    type_arguments: PagedVec<Type>,
    /// Each term in memory with its hash, so that growing the table reads no node.
    intern_table: HashTable<(Term, u32)>,
    /// The terms in a file, including those that a rollback has deleted.
    stored_intern_table: Option<PagedTable>,
    intern_cache: InternCache,
}

/// A state of a bank, to which [`TermBank::rollback`] returns.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct BankCheckpoint {
    types: TypeCheckpoint,
    next_symbol: Symbol,
    node_count: usize,
    argument_count: usize,
    type_argument_count: usize,
}

impl Default for TermBank {
    fn default() -> Self {
        Self::new()
    }
}

impl TermBank {
    pub fn new() -> Self {
        let mut types = TypeBank::new();
        let signature = Signature::new(&mut types);
        Self::with_signature(types, signature)
    }

    /// Returns a bank with the same types and symbols, and no terms but the truth values.
    pub fn with_same_signature(&self) -> Self {
        Self::with_signature(self.types.clone(), self.signature.clone())
    }

    fn with_signature(types: TypeBank, signature: Signature) -> Self {
        let mut bank = Self {
            types,
            signature,
            nodes: Vec::with_capacity(INITIAL_TERM_CAPACITY).into(),
            arguments: Vec::with_capacity(2 * INITIAL_TERM_CAPACITY).into(),
            type_arguments: PagedVec::default(),
            intern_table: HashTable::with_capacity(INITIAL_TERM_CAPACITY),
            stored_intern_table: None,
            intern_cache: InternCache::default(),
        };
        let false_term = bank.make_constant(Symbol::FALSE, &[]);
        let true_term = bank.make_constant(Symbol::TRUE, &[]);
        debug_assert_eq!([false_term, true_term], [Term::FALSE, Term::TRUE]);
        bank
    }

    pub fn create_checkpoint(&self) -> BankCheckpoint {
        BankCheckpoint {
            types: self.types.create_checkpoint(),
            next_symbol: self.signature.next_symbol(),
            node_count: self.nodes.len(),
            argument_count: self.arguments.len(),
            type_argument_count: self.type_arguments.len(),
        }
    }

    /// Deletes every type, symbol and term that was created after `checkpoint`.
    pub fn rollback(&mut self, checkpoint: BankCheckpoint) {
        let first_deleted_index = checkpoint.node_count.max(self.stored_term_count());
        let deleted_indices = first_deleted_index..self.nodes.len();
        let deleted_count = deleted_indices.len();
        if self.intern_table.len() <= MAX_SCANNED_ENTRIES_PER_DELETION * deleted_count {
            self.intern_table
                .retain(|(term, _)| term.index() < checkpoint.node_count);
        } else {
            for index in deleted_indices {
                let term = Term(index as u32);
                let hash = widen_hash(self.hash_term(term));
                self.intern_table
                    .find_entry(hash, |&(interned, _)| interned == term)
                    .expect("every term is in the intern table")
                    .remove();
            }
        }
        self.nodes.truncate(checkpoint.node_count);
        self.arguments.truncate(checkpoint.argument_count);
        self.type_arguments.truncate(checkpoint.type_argument_count);
        self.types.rollback(checkpoint.types);
        self.signature.truncate(checkpoint.next_symbol);
        self.intern_cache = InternCache::default();
        if deleted_count > checkpoint.node_count {
            self.release_spare_capacity();
        }
    }

    fn release_spare_capacity(&mut self) {
        self.nodes.shrink_to_fit();
        self.arguments.shrink_to_fit();
        self.type_arguments.shrink_to_fit();
        self.intern_table
            .shrink_to_fit(|&(_, hash)| widen_hash(hash));
    }

    #[inline]
    fn node(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }

    #[inline]
    pub fn view(&self, term: Term) -> TermView<'_> {
        let node = self.node(term);
        let start = node.first_argument_index as usize;
        let length = node.argument_count as usize;
        match node.kind {
            NodeKind::Constant => TermView::Constant(
                Symbol(node.head),
                self.type_arguments.get_slice(start, length),
            ),
            NodeKind::Variable => TermView::Variable(node.head),
            NodeKind::Bound => TermView::Bound(node.head),
            NodeKind::Applied => {
                TermView::Applied(Term(node.head), self.arguments.get_slice(start, length))
            }
            NodeKind::Lambda => TermView::Lambda(Term(node.head)),
        }
    }

    /// Returns the head of `term` and its arguments, of which there may be none.
    #[inline]
    pub fn spine(&self, term: Term) -> (Term, &[Term]) {
        match self.view(term) {
            TermView::Applied(head, arguments) => (head, arguments),
            _ => (term, &[]),
        }
    }

    /// Returns the head symbol of `term`, its type arguments and its term arguments, or `None` if
    /// the head is not a constant.
    #[inline(always)]
    pub fn as_symbol_application(&self, term: Term) -> Option<(Symbol, &[Type], &[Term])> {
        let (head, arguments) = self.spine(term);
        match self.view(head) {
            TermView::Constant(symbol, types) => Some((symbol, types, arguments)),
            _ => None,
        }
    }

    #[inline]
    pub fn type_of(&self, term: Term) -> Type {
        self.node(term).ty
    }

    /// Returns the type of the first parameter of `function`. Panics if it is not a function.
    pub fn parameter_type_of(&self, function: Term) -> Type {
        let arrow = self.types.as_arrow(self.type_of(function));
        let (parameter_type, _) = arrow.expect("the term has a function type");
        parameter_type
    }

    pub fn is_function(&self, term: Term) -> bool {
        self.types.as_arrow(self.type_of(term)).is_some()
    }

    /// Returns the number of nodes in `term` as a tree, up to 65,535.
    #[inline]
    pub fn size(&self, term: Term) -> u16 {
        self.node(term).size
    }

    /// Returns one more than the greatest loose de Bruijn index of `term`, or 0 if it has none.
    #[inline]
    pub(super) fn loose_bound(&self, term: Term) -> u32 {
        self.node(term).loose_bound
    }

    pub fn has_loose_indices(&self, term: Term) -> bool {
        self.loose_bound(term) > 0
    }

    #[inline]
    pub(super) fn has_contents(&self, term: Term, flags: Contents) -> bool {
        self.node(term).contents.contains(flags)
    }

    /// Returns true if `term` has a free variable.
    #[inline]
    pub fn has_variables(&self, term: Term) -> bool {
        self.has_contents(term, Contents::VARIABLES)
    }

    pub fn has_type_variables(&self, term: Term) -> bool {
        self.has_contents(term, Contents::TYPE_VARIABLES)
    }

    pub fn has_logical_constants(&self, term: Term) -> bool {
        self.has_contents(term, Contents::LOGICAL_CONSTANTS)
    }

    /// Returns true if `term` has an interpreted symbol or type, such as `$sum` or a tuple.
    pub fn has_interpreted_symbols(&self, term: Term) -> bool {
        self.has_contents(term, Contents::INTERPRETED)
    }

    /// Returns true if `formula` is in the allow-list of first-order logic (see `first_order`).
    pub fn is_first_order(&self, formula: Term) -> bool {
        !self.has_contents(formula, Contents::HIGHER_ORDER)
    }

    /// Returns the number of type arguments and term arguments that `symbol` takes in total.
    pub fn arity(&self, symbol: Symbol) -> usize {
        let declaration = &self.signature[symbol];
        let (parameters, _) = self.types.uncurry(declaration.scheme);
        declaration.type_arity + parameters.len()
    }

    pub fn term_count(&self) -> usize {
        self.nodes.len()
    }

    /// Returns the number of terms that are in a file. They precede all others.
    pub fn stored_term_count(&self) -> usize {
        self.nodes.stored_length()
    }

    /// Returns `symbol` at the type arguments `types`. Panics if their number is wrong.
    pub fn make_constant(&mut self, symbol: Symbol, types: &[Type]) -> Term {
        let hash = Self::hash_constant(symbol, types);
        let view = TermView::Constant(symbol, types);
        if let Some(term) = self.find_interned(hash, &[], |term| self.view(term) == view) {
            return term;
        }
        let declaration = &self.signature[symbol];
        assert_eq!(
            types.len(),
            declaration.type_arity,
            "wrong number of type arguments for {}",
            declaration.name
        );
        let ty = self.types.instantiate(declaration.scheme, types);
        let node = Node {
            kind: NodeKind::Constant,
            head: symbol.0,
            ty,
            first_argument_index: self.type_arguments.len() as u32,
            argument_count: types.len() as u32,
            loose_bound: 0,
            size: 1,
            contents: classify_constant(&self.types, symbol, declaration.kind, types, ty),
        };
        self.type_arguments.extend_from_slice(types);
        self.insert_node(hash, node)
    }

    /// Returns the free variable with this `number` and type.
    pub fn make_variable(&mut self, number: u32, ty: Type) -> Term {
        self.intern_variable(NodeKind::Variable, number, ty)
    }

    /// Returns the bound variable with this de Bruijn `index` and type.
    #[inline]
    pub fn make_bound(&mut self, index: u32, ty: Type) -> Term {
        self.intern_variable(NodeKind::Bound, index, ty)
    }

    /// Returns `symbol` at `types`, applied to `arguments`.
    pub fn apply_symbol(&mut self, symbol: Symbol, types: &[Type], arguments: &[Term]) -> Term {
        let head = self.make_constant(symbol, types);
        self.apply(head, arguments)
    }

    /// Returns the normal form of `function` applied to `arguments`.
    ///
    /// # Panics
    /// Panics if the application is ill-typed.
    #[inline]
    pub fn apply(&mut self, function: Term, arguments: &[Term]) -> Term {
        if arguments.is_empty() {
            return function;
        }
        match self.view(function) {
            TermView::Lambda(_) => self.beta_reduce(function, arguments),
            TermView::Applied(head, first_arguments) => {
                let arguments: TermList =
                    first_arguments.iter().chain(arguments).copied().collect();
                self.intern_application_cached(head, &arguments)
            }
            _ => self.intern_application_cached(function, arguments),
        }
    }

    /// Returns the head of `term` applied to its first `argument_count` arguments.
    pub fn truncate_arguments(&mut self, term: Term, argument_count: usize) -> Term {
        let (head, arguments) = self.spine(term);
        let arguments = TermList::from(&arguments[..argument_count]);
        self.apply(head, &arguments)
    }

    /// Returns the normal form of the λ-term that binds de Bruijn index 0 in `body`.
    pub fn make_lambda(&mut self, parameter_type: Type, body: Term) -> Term {
        if let Some(function) = self.eta_reduce(body) {
            return function;
        }
        let body_node = *self.node(body);
        let ty = self.types.make_arrow(parameter_type, body_node.ty);
        self.intern_simple_node(Node {
            kind: NodeKind::Lambda,
            head: body.0,
            ty,
            first_argument_index: 0,
            argument_count: 0,
            loose_bound: body_node.loose_bound.saturating_sub(1),
            size: body_node.size.saturating_add(1),
            contents: body_node.contents | self.types.contents(parameter_type),
        })
    }

    #[inline]
    fn intern_application_cached(&mut self, head: Term, arguments: &[Term]) -> Term {
        let intern = |bank: &mut Self| bank.intern_application(head, arguments);
        match *arguments {
            [only] => self.intern_cached([head.0, only.0, u32::MAX], intern),
            [first, second] => self.intern_cached([head.0, first.0, second.0], intern),
            _ => intern(self),
        }
    }

    /// Returns the cached term for `key`, or else calls `intern` and caches its result.
    #[inline]
    fn intern_cached(&mut self, key: InternKey, intern: impl FnOnce(&mut Self) -> Term) -> Term {
        if let Some(term) = self.intern_cache.get(key) {
            return term;
        }
        let term = intern(self);
        self.intern_cache.insert(key, term);
        term
    }

    fn intern_application(&mut self, head: Term, arguments: &[Term]) -> Term {
        let hash = Self::hash_application(head, arguments);
        let view = TermView::Applied(head, arguments);
        if let Some(term) = self.find_interned(hash, arguments, |term| self.view(term) == view) {
            return term;
        }
        let mut node = Node {
            kind: NodeKind::Applied,
            head: head.0,
            first_argument_index: self.arguments.len() as u32,
            argument_count: arguments.len() as u32,
            ..*self.node(head)
        };
        for &argument in arguments {
            let argument = self.node(argument);
            let arrow = self.types.as_arrow(node.ty);
            let (parameter_type, result_type) = arrow.expect("too many arguments");
            assert_eq!(argument.ty, parameter_type, "wrong argument type");
            node.ty = result_type;
            node.loose_bound = node.loose_bound.max(argument.loose_bound);
            node.size = node.size.saturating_add(argument.size);
            node.contents |= argument.contents;
        }
        self.arguments.extend_from_slice(arguments);
        self.insert_node(hash, node)
    }

    /// Interns a free or a bound variable, according to `kind`.
    #[inline]
    fn intern_variable(&mut self, kind: NodeKind, number: u32, ty: Type) -> Term {
        // The key of an application starts with a term id, which is never this large.
        let key = [u32::MAX - kind as u32, number, ty.to_u32()];
        self.intern_cached(key, |bank| {
            let mut node = Node {
                kind,
                head: number,
                ty,
                first_argument_index: 0,
                argument_count: 0,
                loose_bound: 0,
                size: 1,
                contents: bank.types.contents(ty),
            };
            if kind == NodeKind::Bound {
                node.loose_bound = number + 1;
            } else {
                node.contents |= Contents::VARIABLES;
            }
            bank.intern_simple_node(node)
        })
    }

    /// Interns a node that its kind, head and type determine: a variable or a λ-term.
    fn intern_simple_node(&mut self, node: Node) -> Term {
        let hash = Self::hash_simple_node(&node);
        let is_same = |term| {
            let other = self.node(term);
            other.kind == node.kind && other.head == node.head && other.ty == node.ty
        };
        let subterms: &[Term] = match node.kind {
            NodeKind::Lambda => &[Term(node.head)],
            _ => &[],
        };
        match self.find_interned(hash, subterms, is_same) {
            Some(term) => term,
            None => self.insert_node(hash, node),
        }
    }

    fn hash_term(&self, term: Term) -> u32 {
        match self.view(term) {
            TermView::Constant(symbol, types) => Self::hash_constant(symbol, types),
            TermView::Applied(head, arguments) => Self::hash_application(head, arguments),
            _ => Self::hash_simple_node(self.node(term)),
        }
    }

    #[inline]
    fn hash_constant(symbol: Symbol, types: &[Type]) -> u32 {
        Self::hash_node(
            NodeKind::Constant,
            symbol.0,
            types.iter().map(|ty| ty.to_u32()),
        )
    }

    #[inline]
    fn hash_application(head: Term, arguments: &[Term]) -> u32 {
        let words = arguments.iter().map(|argument| argument.0);
        Self::hash_node(NodeKind::Applied, head.0, words)
    }

    #[inline]
    fn hash_simple_node(node: &Node) -> u32 {
        Self::hash_node(node.kind, node.head, [node.ty.to_u32()])
    }

    #[inline]
    fn hash_node(kind: NodeKind, head: u32, words: impl IntoIterator<Item = u32>) -> u32 {
        let mut hasher = HASH_BUILDER.build_hasher();
        hasher.write_u64(u64::from(head) << 8 | kind as u64);
        for word in words {
            hasher.write_u32(word);
        }
        hasher.finish() as u32
    }

    /// Returns the term with `hash` that satisfies `is_same`. `subterms` has some of its subterms.
    #[inline]
    fn find_interned(
        &self,
        hash: u32,
        subterms: &[Term],
        is_same: impl Fn(Term) -> bool,
    ) -> Option<Term> {
        let is_match = |&(term, term_hash): &(Term, u32)| term_hash == hash && is_same(term);
        if let Some(&(term, _)) = self.intern_table.find(widen_hash(hash), is_match) {
            return Some(term);
        }
        let stored_table = self.stored_intern_table.as_ref()?;
        let is_stored = |term: &Term| term.index() < self.stored_term_count();
        // A stored term has only stored subterms, so this avoids reading a page.
        if !subterms.iter().all(is_stored) {
            return None;
        }
        let candidates = stored_table.find_ids(widen_hash(hash)).map(Term);
        candidates.filter(is_stored).find(|&term| is_same(term))
    }

    fn insert_node(&mut self, hash: u32, node: Node) -> Term {
        let term = Term(self.nodes.len() as u32);
        self.nodes.push(node);
        self.intern_table
            .insert_unique(widen_hash(hash), (term, hash), |&(_, hash)| {
                widen_hash(hash)
            });
        term
    }
}

/// Extends a 32-bit hash for a `HashTable`, which reads both ends of a 64-bit hash.
pub(crate) fn widen_hash(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
