//! The variables and `$let` symbols that are in scope at a point of a statement.

use crate::logic::{Term, TermBank, Type};
use crate::tptp::syntax::NameId;

#[derive(Clone, Copy)]
pub enum Binding {
    /// A bound variable. `level` is the number of binders outside its own (a de Bruijn level).
    Variable {
        level: u32,
        ty: Type,
    },
    /// A `$let` symbol or a proof step's variable, whose `value` was read under `level` binders.
    Value {
        level: u32,
        value: Term,
    },
    TypeVariable(Type),
}

#[derive(Default)]
pub struct Scope {
    /// The bindings, innermost last.
    bindings: Vec<(NameId, Binding)>,
    /// The number of enclosing term binders.
    binder_depth: u32,
    /// The number of type variables that the statement has bound so far.
    type_variable_count: u32,
}

/// The state of a [`Scope`] at the start of a binder.
#[derive(Clone, Copy)]
pub struct ScopeCheckpoint {
    binding_count: usize,
    binder_depth: u32,
}

impl Scope {
    pub fn clear(&mut self) {
        self.bindings.clear();
        self.binder_depth = 0;
        self.type_variable_count = 0;
    }

    #[inline]
    pub fn binder_depth(&self) -> u32 {
        self.binder_depth
    }

    pub fn type_variable_count(&self) -> u32 {
        self.type_variable_count
    }

    #[inline]
    pub fn find_binding(&self, name: NameId) -> Option<Binding> {
        let (_, binding) = self.bindings.iter().rfind(|(bound, _)| *bound == name)?;
        Some(*binding)
    }

    pub fn bind_variable(&mut self, name: NameId, ty: Type) {
        let level = self.binder_depth;
        self.bindings.push((name, Binding::Variable { level, ty }));
        self.binder_depth += 1;
    }

    /// Binds `name` to `value`, which was read at the current binder depth.
    pub fn bind_value(&mut self, name: NameId, value: Term) {
        let level = self.binder_depth;
        self.bindings.push((name, Binding::Value { level, value }));
    }

    pub fn bind_type(&mut self, name: NameId, ty: Type) {
        self.bindings.push((name, Binding::TypeVariable(ty)));
    }

    /// Binds `name` to the statement's next type variable.
    pub fn bind_new_type_variable(&mut self, bank: &mut TermBank, name: NameId) {
        self.bind_type(name, bank.types.make_variable(self.type_variable_count));
        self.type_variable_count += 1;
    }

    pub fn checkpoint(&self) -> ScopeCheckpoint {
        ScopeCheckpoint {
            binding_count: self.bindings.len(),
            binder_depth: self.binder_depth,
        }
    }

    /// Removes the bindings that were added after `checkpoint`.
    pub fn rollback(&mut self, checkpoint: ScopeCheckpoint) {
        self.bindings.truncate(checkpoint.binding_count);
        self.binder_depth = checkpoint.binder_depth;
    }
}
