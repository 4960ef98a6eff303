//! Propositional literals.

/// A propositional variable and a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(u32);

impl Lit {
    pub const fn new(variable: u32, is_positive: bool) -> Self {
        Self(variable << 1 | is_positive as u32)
    }

    /// Returns the literal whose [`Self::index`] is `index`.
    pub fn from_index(index: u32) -> Self {
        Self(index)
    }

    pub fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Returns the literal's index in a table that has both signs of every variable.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_positive(self) -> bool {
        self.0 & 1 == 1
    }
}

impl std::ops::Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<batsat::Lit> for Lit {
    fn from(literal: batsat::Lit) -> Self {
        Self::new(literal.var().idx(), literal.sign())
    }
}

impl From<Lit> for batsat::Lit {
    fn from(literal: Lit) -> Self {
        let variable = batsat::Var::unsafe_from_idx(literal.variable() as u32);
        Self::new(variable, literal.is_positive())
    }
}
