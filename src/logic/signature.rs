//! Function and predicate symbols, and their declarations.
//!
//! Every search clones the signature and adds its own Skolem symbols. So a signature has two
//! layers: a base that its clones share, and the symbols that it has declared since it was cloned.

use super::content_hash::ContentHash;
use super::types::{Type, TypeBank};
use ahash::{HashMap, HashMapExt, HashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;
use std::ops::Index;
use std::sync::Arc;

/// The number of symbols in a small problem, so that reading one grows no table.
const INITIAL_SYMBOL_CAPACITY: usize = 100;
/// The local layer is merged into a copy of the base once it has more than
/// `LOCAL_SYMBOL_ALLOWANCE + base symbols / LOCAL_SYMBOL_DIVISOR` symbols.
const LOCAL_SYMBOL_ALLOWANCE: usize = 256;
const LOCAL_SYMBOL_DIVISOR: usize = 8;

/// The id of a symbol in a [`Signature`]. A symbol that is declared later has a greater id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Symbol(pub(super) u32);

impl Symbol {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const NOT: Self = Self(2);
    pub const AND: Self = Self(3);
    pub const OR: Self = Self(4);
    pub const IMPLIES: Self = Self(5);
    /// Equality, which at the Boolean type is equivalence.
    pub const EQUAL: Self = Self(6);
    pub const FORALL: Self = Self(7);
    pub const EXISTS: Self = Self(8);
    /// Hilbert's ε.
    pub const CHOICE: Self = Self(9);
    /// The definite description operator ι.
    pub const DESCRIPTION: Self = Self(10);
    /// `$ite`, the last logical constant.
    pub const IF: Self = Self(11);

    /// Returns the index of the symbol in its signature, as a key for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_logical(self) -> bool {
        self <= Self::IF
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum SymbolKind {
    /// One of the constants of [`Symbol`].
    Logical,
    /// A symbol that only the problem's formulas constrain.
    Uninterpreted,
    /// A double-quoted constant, which is unequal to every other one.
    DistinctObject,
    /// A numeral, an arithmetic operator or a system symbol. Proofs treat it as uninterpreted.
    Interpreted,
    /// A tuple constructor. Proofs treat it as uninterpreted.
    Tuple,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct SymbolDeclaration {
    /// The name in TPTP syntax, with quotes where it needs them.
    pub name: Arc<str>,
    pub kind: SymbolKind,
    /// The number of type arguments. They instantiate the type variables 0, 1, … of `scheme`.
    pub type_arity: usize,
    pub scheme: Type,
    /// The hash of the name, or for an introduced symbol the hash of what it stands for.
    pub content_hash: ContentHash,
}

/// The symbols of a problem. Cloning takes time in proportion to the local layer only.
#[derive(Clone)]
pub struct Signature {
    base: Arc<Layer>,
    local: Layer,
    overloads: Arc<Overloads>,
}

/// An interpreted name such as `$sum` stands for one symbol at each type.
type Overloads = HashMap<(Box<str>, Type), Symbol>;

#[derive(Clone, Default)]
struct Layer {
    declarations: Vec<SymbolDeclaration>,
    /// An entry of the local layer also lists the base's symbols of that name.
    symbols_by_name: HashMap<Arc<str>, SmallVec<Symbol, 2>>,
}

impl Signature {
    /// Declares the logical constants, in the order of the constants of `Symbol`.
    pub(super) fn new(types: &mut TypeBank) -> Self {
        let base = Layer {
            declarations: Vec::with_capacity(INITIAL_SYMBOL_CAPACITY),
            symbols_by_name: HashMap::with_capacity(INITIAL_SYMBOL_CAPACITY),
        };
        let mut signature = Self {
            base: Arc::new(base),
            local: Layer::default(),
            overloads: Arc::default(),
        };
        let boolean = Type::BOOL;
        let alpha = types.make_variable(0);
        let predicate = types.make_arrow(alpha, boolean);
        let logical_constants: [(&str, usize, &[Type], Type); _] = [
            ("$false", 0, &[], boolean),
            ("$true", 0, &[], boolean),
            ("(~)", 0, &[boolean], boolean),
            ("(&)", 0, &[boolean, boolean], boolean),
            ("(|)", 0, &[boolean, boolean], boolean),
            ("(=>)", 0, &[boolean, boolean], boolean),
            ("@=", 1, &[alpha, alpha], boolean),
            ("!!", 1, &[predicate], boolean),
            ("??", 1, &[predicate], boolean),
            ("@@+", 1, &[predicate], alpha),
            ("@@-", 1, &[predicate], alpha),
            ("$ite", 1, &[boolean, alpha, alpha], alpha),
        ];
        for (name, type_arity, parameters, result) in logical_constants {
            let scheme = types.make_function(parameters, result);
            signature.declare_symbol(name, SymbolKind::Logical, type_arity, scheme);
        }
        debug_assert_eq!(signature.find_symbol("$ite"), Some(Symbol::IF));
        signature
    }

    pub fn declare_symbol(
        &mut self,
        name: &str,
        kind: SymbolKind,
        type_arity: usize,
        scheme: Type,
    ) -> Symbol {
        self.insert_named(SymbolDeclaration {
            name: name.into(),
            kind,
            type_arity,
            scheme,
            content_hash: ContentHash::from_text(name),
        })
    }

    /// Declares an uninterpreted symbol with an unused name, which is made of `prefix` and of
    /// `definition_hash`, the hash of what the symbol stands for.
    pub fn declare_fresh_symbol(
        &mut self,
        prefix: &str,
        definition_hash: ContentHash,
        type_arity: usize,
        scheme: Type,
    ) -> Symbol {
        // The name has the first six hexadecimal digits of the hash.
        let mut name = format!("{prefix}_{:06x}", definition_hash.0 >> 40);
        while self.find_symbol(&name).is_some() {
            name.push('_');
        }
        self.insert_named(SymbolDeclaration {
            name: name.into(),
            kind: SymbolKind::Uninterpreted,
            type_arity,
            scheme,
            content_hash: ContentHash::from_text(prefix).combine(definition_hash),
        })
    }

    /// Returns the interpreted symbol `name` at the monomorphic type `ty`, declaring it if needed.
    pub fn intern_overload(&mut self, name: &str, ty: Type) -> Symbol {
        let key = (name.into(), ty);
        if let Some(&symbol) = self.overloads.get(&key) {
            return symbol;
        }
        let symbol = self.next_symbol();
        self.select_writable_layer()
            .declarations
            .push(SymbolDeclaration {
                name: name.into(),
                kind: SymbolKind::Interpreted,
                type_arity: 0,
                scheme: ty,
                content_hash: ContentHash::from_text(name),
            });
        Arc::make_mut(&mut self.overloads).insert(key, symbol);
        symbol
    }

    /// Returns the first symbol that was declared as `name`.
    pub fn find_symbol(&self, name: &str) -> Option<Symbol> {
        self.find_symbols(name).first().copied()
    }

    /// Returns all the symbols that were declared as `name`. They differ in arity.
    pub fn find_symbols(&self, name: &str) -> &[Symbol] {
        let local_symbols = self.local.symbols_by_name.get(name);
        let symbols = local_symbols.or_else(|| self.base.symbols_by_name.get(name));
        symbols.map_or(&[], SmallVec::as_slice)
    }

    /// Returns the id that the next declared symbol will get.
    pub fn next_symbol(&self) -> Symbol {
        Symbol((self.base.declarations.len() + self.local.declarations.len()) as u32)
    }

    pub fn iter_symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        (0..self.next_symbol().0).map(Symbol)
    }

    /// Deletes `first_deleted` and all later symbols.
    pub(super) fn truncate(&mut self, first_deleted: Symbol) {
        let base_count = self.base.declarations.len();
        if first_deleted.index() < base_count {
            self.local = Layer::default();
            Arc::make_mut(&mut self.base).truncate(first_deleted.index(), first_deleted);
        } else {
            self.local
                .truncate(first_deleted.index() - base_count, first_deleted);
        }
        if self
            .overloads
            .values()
            .any(|&symbol| symbol >= first_deleted)
        {
            Arc::make_mut(&mut self.overloads).retain(|_, symbol| *symbol < first_deleted);
        }
    }

    fn insert_named(&mut self, declaration: SymbolDeclaration) -> Symbol {
        let symbol = self.next_symbol();
        let mut symbols = SmallVec::from(self.find_symbols(&declaration.name));
        symbols.push(symbol);
        let layer = self.select_writable_layer();
        layer
            .symbols_by_name
            .insert(declaration.name.clone(), symbols);
        layer.declarations.push(declaration);
        symbol
    }

    /// Returns the layer that takes the next symbol, after merging a local layer that is too large.
    fn select_writable_layer(&mut self) -> &mut Layer {
        let max_local_count =
            LOCAL_SYMBOL_ALLOWANCE + self.base.declarations.len() / LOCAL_SYMBOL_DIVISOR;
        if self.local.declarations.len() > max_local_count {
            let local = std::mem::take(&mut self.local);
            let base = Arc::make_mut(&mut self.base);
            base.declarations.extend(local.declarations);
            base.symbols_by_name.extend(local.symbols_by_name);
        }
        match Arc::get_mut(&mut self.base) {
            Some(unshared_base) if self.local.declarations.is_empty() => unshared_base,
            _ => &mut self.local,
        }
    }
}

impl Layer {
    /// Keeps the first `declaration_count` declarations, which precede `first_deleted`.
    fn truncate(&mut self, declaration_count: usize, first_deleted: Symbol) {
        for declaration in self.declarations.drain(declaration_count..) {
            if let Some(symbols) = self.symbols_by_name.get_mut(&declaration.name) {
                symbols.retain(|symbol| *symbol < first_deleted);
                if symbols.is_empty() {
                    self.symbols_by_name.remove(&declaration.name);
                }
            }
        }
        // A local entry that only lists symbols of the base would hide its later symbols.
        if declaration_count == 0 {
            self.symbols_by_name.clear();
        }
    }
}

impl Serialize for Signature {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let declarations: Vec<_> = self.iter_symbols().map(|symbol| &self[symbol]).collect();
        (declarations, &self.overloads).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Signature {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (declarations, overloads): (Vec<SymbolDeclaration>, Arc<Overloads>) =
            Deserialize::deserialize(deserializer)?;
        let unnamed_symbols: HashSet<Symbol> = overloads.values().copied().collect();
        let mut symbols_by_name = HashMap::with_capacity(declarations.len());
        for (declaration, symbol) in declarations.iter().zip((0..).map(Symbol)) {
            if !unnamed_symbols.contains(&symbol) {
                let entry = symbols_by_name.entry(Arc::clone(&declaration.name));
                entry.or_insert_with(SmallVec::new).push(symbol);
            }
        }
        let base = Layer {
            declarations,
            symbols_by_name,
        };
        Ok(Self {
            base: Arc::new(base),
            local: Layer::default(),
            overloads,
        })
    }
}

impl Index<Symbol> for Signature {
    type Output = SymbolDeclaration;

    #[inline]
    fn index(&self, symbol: Symbol) -> &SymbolDeclaration {
        let base = &self.base.declarations;
        match base.get(symbol.index()) {
            Some(declaration) => declaration,
            None => &self.local.declarations[symbol.index() - base.len()],
        }
    }
}
