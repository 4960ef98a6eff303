//! Hash-consed simple types, with type variables and type constructors.
//!
//! Every search clones the type bank and adds its own types. So the types are in two layers: a base
//! that the clones share, and the types that a bank has created since it was cloned.

use super::contents::Contents;
use crate::limits::with_stack_growth;
use crate::paging::impl_record_for_id;
use ahash::{HashMap, HashMapExt};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;
use std::sync::Arc;

/// The number of types in a small problem, so that reading one grows no table.
const INITIAL_TYPE_CAPACITY: usize = 48;

/// The id of a type in a [`TypeBank`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Type(u32);

impl_record_for_id!(Type);

/// The id of a type constructor. A constructor that is declared later has a greater id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
pub struct TypeConstructor(u32);

/// The root node of a type. A function type is an application of the arrow constructor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeView {
    Variable(u32),
    Applied(TypeConstructor, SmallVec<Type, 2>),
}

impl Type {
    pub const BOOL: Self = Self(0);
    pub const INDIVIDUAL: Self = Self(1);
    pub const INT: Self = Self(2);
    pub const RAT: Self = Self(3);
    pub const REAL: Self = Self(4);

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::INT | Self::RAT | Self::REAL)
    }

    /// Returns the index of the type in its bank.
    pub fn to_u32(self) -> u32 {
        self.0
    }
}

impl TypeConstructor {
    pub const BOOL: Self = Self(0);
    /// The last built-in constructor.
    pub const ARROW: Self = Self(5);
}

#[derive(Clone)]
struct TypeNode {
    view: TypeView,
    /// One more than the greatest type variable, or 0 if there is none.
    variable_bound: u32,
    contents: Contents,
}

#[derive(Clone, Deserialize, Serialize)]
struct ConstructorDeclaration {
    name: Box<str>,
    arity: usize,
}

/// The types and type constructors of a problem.
#[derive(Clone)]
pub struct TypeBank {
    base: Arc<Layer>,
    local: Layer,
    constructors: Arc<Vec<ConstructorDeclaration>>,
    constructors_by_name: Arc<HashMap<Box<str>, TypeConstructor>>,
}

#[derive(Clone, Default)]
struct Layer {
    nodes: Vec<TypeNode>,
    intern_table: HashMap<TypeView, Type>,
}

impl Layer {
    fn truncate(&mut self, node_count: usize) {
        for node in self.nodes.drain(node_count..) {
            self.intern_table.remove(&node.view);
        }
    }
}

/// A state of a type bank, to which [`TypeBank::rollback`] returns.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct TypeCheckpoint {
    type_count: usize,
    constructor_count: usize,
}

/// The serialized form of a [`TypeView`].
#[derive(Deserialize, Serialize)]
enum StoredType {
    Variable(u32),
    Applied(TypeConstructor, Vec<Type>),
}

impl TypeBank {
    /// Declares the built-in types, in the order of the constants of `Type`.
    pub(super) fn new() -> Self {
        let mut types = Self::empty();
        for name in ["$o", "$i", "$int", "$rat", "$real"] {
            let constructor = types.declare_constructor(name, 0);
            types.apply_constructor(constructor, &[]);
        }
        let arrow = types.declare_constructor(">", 2);
        debug_assert_eq!(arrow, TypeConstructor::ARROW);
        types
    }

    fn empty() -> Self {
        let base = Layer {
            nodes: Vec::new(),
            intern_table: HashMap::with_capacity(INITIAL_TYPE_CAPACITY),
        };
        Self {
            base: Arc::new(base),
            local: Layer::default(),
            constructors: Arc::default(),
            constructors_by_name: Arc::default(),
        }
    }

    pub(super) fn create_checkpoint(&self) -> TypeCheckpoint {
        TypeCheckpoint {
            type_count: self.type_count(),
            constructor_count: self.constructors.len(),
        }
    }

    /// Deletes every type and constructor that was created after `checkpoint`.
    pub(super) fn rollback(&mut self, checkpoint: TypeCheckpoint) {
        match checkpoint.type_count.checked_sub(self.base.nodes.len()) {
            Some(local_count) => self.local.truncate(local_count),
            None => {
                self.local = Layer::default();
                Arc::make_mut(&mut self.base).truncate(checkpoint.type_count);
            }
        }
        if checkpoint.constructor_count < self.constructors.len() {
            let constructors = std::mem::take(&mut self.constructors);
            self.constructors_by_name = Arc::default();
            for declaration in &constructors[..checkpoint.constructor_count] {
                self.declare_constructor(&declaration.name, declaration.arity);
            }
        }
    }

    pub fn declare_constructor(&mut self, name: &str, arity: usize) -> TypeConstructor {
        let constructor = self.next_constructor();
        Arc::make_mut(&mut self.constructors).push(ConstructorDeclaration {
            name: name.into(),
            arity,
        });
        Arc::make_mut(&mut self.constructors_by_name).insert(name.into(), constructor);
        constructor
    }

    /// Returns the id that the next declared constructor will get.
    pub fn next_constructor(&self) -> TypeConstructor {
        TypeConstructor(self.constructors.len() as u32)
    }

    pub fn find_constructor(&self, name: &str) -> Option<TypeConstructor> {
        self.constructors_by_name.get(name).copied()
    }

    /// Returns true if `constructor` is neither built in nor a tuple type.
    pub fn is_user_defined(&self, constructor: TypeConstructor) -> bool {
        constructor > TypeConstructor::ARROW && !self.name(constructor).starts_with('[')
    }

    pub fn name(&self, constructor: TypeConstructor) -> &str {
        &self.constructors[constructor.0 as usize].name
    }

    pub fn arity(&self, constructor: TypeConstructor) -> usize {
        self.constructors[constructor.0 as usize].arity
    }

    pub fn view(&self, ty: Type) -> &TypeView {
        &self.node(ty).view
    }

    /// Returns the flags of `ty`. They include `HIGHER_ORDER` unless `ty` is a first-order sort.
    pub(super) fn contents(&self, ty: Type) -> Contents {
        self.node(ty).contents
    }

    /// Returns one more than the greatest type variable in `ty`, or 0 if it has none.
    pub fn variable_bound(&self, ty: Type) -> u32 {
        self.node(ty).variable_bound
    }

    /// Returns the greatest `variable_bound` of `types`, or 0 if the list is empty.
    pub fn max_variable_bound(&self, types: &[Type]) -> u32 {
        let bounds = types.iter().map(|&ty| self.variable_bound(ty));
        bounds.max().unwrap_or(0)
    }

    pub fn make_variable(&mut self, number: u32) -> Type {
        self.intern(TypeNode {
            view: TypeView::Variable(number),
            variable_bound: number + 1,
            contents: Contents::TYPE_VARIABLES,
        })
    }

    /// Returns the type variables `0..count`.
    pub fn make_variables(&mut self, count: usize) -> Vec<Type> {
        (0..count as u32)
            .map(|number| self.make_variable(number))
            .collect()
    }

    /// Returns `constructor` applied to `arguments`. Panics if their number is wrong.
    pub fn apply_constructor(&mut self, constructor: TypeConstructor, arguments: &[Type]) -> Type {
        assert_eq!(
            arguments.len(),
            self.arity(constructor),
            "wrong number of arguments for the type constructor {}",
            self.name(constructor)
        );
        let mut contents = self.classify_constructor(constructor);
        for &argument in arguments {
            contents |= self.contents(argument);
        }
        self.intern(TypeNode {
            view: TypeView::Applied(constructor, arguments.into()),
            variable_bound: self.max_variable_bound(arguments),
            contents,
        })
    }

    fn classify_constructor(&self, constructor: TypeConstructor) -> Contents {
        if matches!(constructor, TypeConstructor::BOOL | TypeConstructor::ARROW) {
            return Contents::HIGHER_ORDER;
        }
        // TPTP reserves `$` for defined and system types. A tuple type's name starts with `[`.
        let name = self.name(constructor);
        if name != "$i" && name.starts_with(['$', '[']) {
            Contents::INTERPRETED
        } else {
            Contents::empty()
        }
    }

    pub fn make_arrow(&mut self, from: Type, to: Type) -> Type {
        self.apply_constructor(TypeConstructor::ARROW, &[from, to])
    }

    /// Returns the curried type of a function from `parameters` to `result`.
    pub fn make_function(&mut self, parameters: &[Type], result: Type) -> Type {
        let mut ty = result;
        for &parameter in parameters.iter().rev() {
            ty = self.make_arrow(parameter, ty);
        }
        ty
    }

    /// Returns the domain and the codomain of a function type.
    #[inline]
    pub fn as_arrow(&self, ty: Type) -> Option<(Type, Type)> {
        match self.view(ty) {
            TypeView::Applied(TypeConstructor::ARROW, sides) => Some((sides[0], sides[1])),
            _ => None,
        }
    }

    /// Returns all the parameters of a curried function type, and its final result.
    pub fn uncurry(&self, ty: Type) -> (Vec<Type>, Type) {
        let mut parameters = Vec::new();
        let mut result = ty;
        while let Some((parameter, rest)) = self.as_arrow(result) {
            parameters.push(parameter);
            result = rest;
        }
        (parameters, result)
    }

    /// Replaces each type variable `i` in `ty` by `values[i]`. Variables past the end are kept.
    pub fn instantiate(&mut self, ty: Type, values: &[Type]) -> Type {
        if self.variable_bound(ty) == 0 {
            return ty;
        }
        match self.view(ty).clone() {
            TypeView::Variable(number) => values.get(number as usize).copied().unwrap_or(ty),
            TypeView::Applied(constructor, mut arguments) => {
                for argument in &mut arguments {
                    *argument = with_stack_growth(|| self.instantiate(*argument, values));
                }
                self.apply_constructor(constructor, &arguments)
            }
        }
    }

    /// Extends `bindings` so that they instantiate `pattern` to `ty`, and returns true on success.
    /// On failure, some new bindings may remain.
    pub fn try_match(&self, pattern: Type, ty: Type, bindings: &mut [Option<Type>]) -> bool {
        if self.variable_bound(pattern) == 0 {
            return pattern == ty;
        }
        match (self.view(pattern), self.view(ty)) {
            (TypeView::Variable(number), _) => *bindings[*number as usize].get_or_insert(ty) == ty,
            (TypeView::Applied(expected, patterns), TypeView::Applied(actual, arguments)) => {
                let mut pairs = patterns.iter().zip(arguments);
                expected == actual
                    && pairs.all(|(&pattern, &ty)| {
                        with_stack_growth(|| self.try_match(pattern, ty, bindings))
                    })
            }
            (TypeView::Applied(..), TypeView::Variable(_)) => false,
        }
    }

    /// Returns the values for [`Self::instantiate`] that rename the distinct type `variables` to
    /// 0, 1, ….
    pub fn build_renaming(&mut self, variables: &[Type]) -> Vec<Type> {
        let mut values = self.make_variables(self.max_variable_bound(variables) as usize);
        for (&variable, new_number) in variables.iter().zip(0..) {
            let old_number = self.variable_bound(variable) - 1;
            values[old_number as usize] = self.make_variable(new_number);
        }
        values
    }

    /// Calls `visit` on `ty` and on every type inside it, in preorder.
    pub fn walk(&self, ty: Type, visit: &mut impl FnMut(&TypeView)) {
        let view = self.view(ty);
        visit(view);
        if let TypeView::Applied(_, arguments) = view {
            for &argument in arguments {
                with_stack_growth(|| self.walk(argument, visit));
            }
        }
    }

    pub fn contains_constructor(&self, ty: Type, constructor: TypeConstructor) -> bool {
        let mut is_found = false;
        self.walk(ty, &mut |view| {
            is_found |= matches!(view, TypeView::Applied(actual, _) if *actual == constructor);
        });
        is_found
    }

    fn type_count(&self) -> usize {
        self.base.nodes.len() + self.local.nodes.len()
    }

    #[inline]
    fn node(&self, ty: Type) -> &TypeNode {
        let index = ty.0 as usize;
        match self.base.nodes.get(index) {
            Some(node) => node,
            None => &self.local.nodes[index - self.base.nodes.len()],
        }
    }

    fn intern(&mut self, node: TypeNode) -> Type {
        for layer in [&*self.base, &self.local] {
            if let Some(&ty) = layer.intern_table.get(&node.view) {
                return ty;
            }
        }
        let ty = Type(self.type_count() as u32);
        let layer = match Arc::get_mut(&mut self.base) {
            Some(unshared_base) if self.local.nodes.is_empty() => unshared_base,
            _ => &mut self.local,
        };
        layer.intern_table.insert(node.view.clone(), ty);
        layer.nodes.push(node);
        ty
    }
}

impl Serialize for TypeBank {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut stored_types = Vec::new();
        for node in self.base.nodes.iter().chain(&self.local.nodes) {
            stored_types.push(match &node.view {
                TypeView::Variable(number) => StoredType::Variable(*number),
                TypeView::Applied(constructor, arguments) => {
                    StoredType::Applied(*constructor, arguments.to_vec())
                }
            });
        }
        (&self.constructors, stored_types).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for TypeBank {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (constructors, stored_types): (Vec<ConstructorDeclaration>, Vec<StoredType>) =
            Deserialize::deserialize(deserializer)?;
        let mut types = Self::empty();
        for declaration in constructors {
            types.declare_constructor(&declaration.name, declaration.arity);
        }
        for stored_type in stored_types {
            match stored_type {
                StoredType::Variable(number) => types.make_variable(number),
                StoredType::Applied(constructor, arguments) => {
                    types.apply_constructor(constructor, &arguments)
                }
            };
        }
        Ok(types)
    }
}
