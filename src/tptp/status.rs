//! The statuses of the SZS ontology that Prentice reports.

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The result of an attempt, as an SZS status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Theorem,
    Unsatisfiable,
    CounterSatisfiable,
    Satisfiable,
    GaveUp,
    Timeout,
    MemoryOut,
    /// Well-formed input in a logic that Prentice does not support.
    Inappropriate,
    SyntaxError,
    TypeError,
    InputError,
    /// An internal error in Prentice.
    Error,
}

impl Status {
    /// Returns true for `Theorem` and `Unsatisfiable`.
    pub fn is_proof(self) -> bool {
        matches!(self, Self::Theorem | Self::Unsatisfiable)
    }

    /// Returns true if the problem was decided, by a proof or by saturation.
    pub fn is_verdict(self) -> bool {
        self.is_proof() || matches!(self, Self::CounterSatisfiable | Self::Satisfiable)
    }

    /// Returns true if another attempt on the same problem may reach a verdict.
    pub fn is_open(self) -> bool {
        matches!(
            self,
            Self::GaveUp | Self::Timeout | Self::MemoryOut | Self::Error
        )
    }

    /// Returns true if the problem could not be read.
    pub fn is_bad_input(self) -> bool {
        matches!(self, Self::SyntaxError | Self::TypeError | Self::InputError)
    }
}

impl std::str::FromStr for Status {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.into_deserializer())
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}
