//! The encoding of typed λ-terms as untyped first-order terms, and its inverse.
//!
//! An encoded term is a functor applied to types and then to terms, so unifying the type arguments
//! keeps every binding well typed. Each partial application of a symbol is a separate functor. A
//! λ-term is encoded by λ-lifting, as a closed function that is applied to the term's free
//! variables.
//!
//! The functions here convert the top level of a term. Each engine converts the arguments, because
//! it has its own term layout, numbering of variables and caches.

use crate::limits::with_stack_growth;
use crate::logic::{Symbol, Term, TermBank, TermView, Type, TypeConstructor};
use smallvec::SmallVec;

/// What a functor encodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctorKind {
    Type(TypeConstructor),
    /// A symbol applied to `arity` terms.
    Symbol {
        symbol: Symbol,
        arity: usize,
    },
    /// The closed function that yields a λ-term when it is applied to the term's free variables.
    Lambda(Term),
    /// A variable applied to `arity` terms. The functor's arguments are the variable's type, the
    /// variable, and those terms.
    AppliedVariable {
        arity: usize,
    },
}

/// The functor of a term, with the arguments that remain to be encoded.
pub struct FlatTerm {
    pub kind: FunctorKind,
    pub type_arguments: SmallVec<Type, 4>,
    pub term_arguments: SmallVec<Term, 8>,
}

/// Splits `term`, which must not be a variable, into its functor and its arguments.
#[inline]
pub fn flatten_term(bank: &mut TermBank, term: Term) -> FlatTerm {
    let (head, arguments) = bank.spine(term);
    let arity = arguments.len();
    match bank.view(head) {
        TermView::Constant(symbol, types) => FlatTerm {
            kind: FunctorKind::Symbol { symbol, arity },
            type_arguments: types.into(),
            term_arguments: arguments.into(),
        },
        TermView::Lambda(_) => lift_term(bank, term),
        _ => {
            debug_assert!(arity > 0, "{term:?} is a variable");
            let mut term_arguments = SmallVec::from(arguments);
            term_arguments.insert(0, head);
            FlatTerm {
                kind: FunctorKind::AppliedVariable { arity },
                type_arguments: [bank.type_of(head)][..].into(),
                term_arguments,
            }
        }
    }
}

/// Splits `term` into a closed function, its type variables and its free variables.
pub fn lift_term(bank: &mut TermBank, term: Term) -> FlatTerm {
    let abstraction = bank.lambda_lift(term);
    FlatTerm {
        kind: FunctorKind::Lambda(abstraction.function),
        type_arguments: abstraction.types.into(),
        term_arguments: abstraction.arguments.into(),
    }
}

/// Decodes from an engine's term layout. An implementation handles variables and caching, and calls
/// [`decode_compound_type`] or [`decode_compound_term`] for the rest.
pub trait Decoder {
    /// An encoded term or type.
    type Id: Copy;

    /// Returns the bank that receives the decoded terms.
    fn output_bank(&mut self) -> &mut TermBank;

    fn decode_type(&mut self, id: Self::Id) -> Type;

    /// Decodes `id`, which has the type `ty`.
    fn decode_term(&mut self, id: Self::Id, ty: Type) -> Term;
}

/// Returns the type that a functor of this `kind` encodes when it is applied to `arguments`.
pub fn decode_compound_type<D: Decoder>(
    decoder: &mut D,
    kind: FunctorKind,
    arguments: &[D::Id],
) -> Type {
    let FunctorKind::Type(constructor) = kind else {
        unreachable!("the term functor {kind:?} occurs as a type")
    };
    let types = decode_types(decoder, arguments);
    decoder
        .output_bank()
        .types
        .apply_constructor(constructor, &types)
}

/// Returns the βη-normal form of the term that a functor of this `kind` encodes when it is applied
/// to `arguments`, of which the first `type_arity` are types.
#[inline]
pub fn decode_compound_term<D: Decoder>(
    decoder: &mut D,
    kind: FunctorKind,
    type_arity: usize,
    arguments: &[D::Id],
) -> Term {
    let (type_arguments, mut term_arguments) = arguments.split_at(type_arity);
    let types = decode_types(decoder, type_arguments);
    let head = match kind {
        FunctorKind::Symbol { symbol, .. } => decoder.output_bank().make_constant(symbol, &types),
        FunctorKind::Lambda(function) => decoder.output_bank().instantiate_types(function, &types),
        FunctorKind::AppliedVariable { .. } => {
            let variable = term_arguments[0];
            term_arguments = &term_arguments[1..];
            decoder.decode_term(variable, types[0])
        }
        FunctorKind::Type(_) => unreachable!("the type constructor {kind:?} occurs as a term"),
    };
    let mut function_type = decoder.output_bank().type_of(head);
    let mut terms = SmallVec::<Term, 8>::new();
    for &argument in term_arguments {
        let arrow = decoder.output_bank().types.as_arrow(function_type);
        let (parameter_type, result_type) =
            arrow.expect("the head has a parameter for each argument");
        function_type = result_type;
        terms.push(with_stack_growth(|| {
            decoder.decode_term(argument, parameter_type)
        }));
    }
    decoder.output_bank().apply(head, &terms)
}

fn decode_types<D: Decoder>(decoder: &mut D, ids: &[D::Id]) -> SmallVec<Type, 4> {
    ids.iter()
        .map(|&id| with_stack_growth(|| decoder.decode_type(id)))
        .collect()
}
