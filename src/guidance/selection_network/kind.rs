//! The selection networks, one for each engine, and their built-in weights.

use super::weights::SelectionWeights;
use std::sync::OnceLock;

/// What a selection network scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NetworkKind {
    /// The passive clauses of the saturation engine.
    Clause,
    /// The instantiation commands of the tableau engine.
    Command,
    /// The extension and rewriting steps of the connection engine.
    Extension,
}

impl NetworkKind {
    /// Every kind, in the order of declaration.
    pub const ALL: [Self; 3] = [Self::Clause, Self::Command, Self::Extension];

    /// Returns the name of this kind in a store.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Clause => "clause",
            Self::Command => "command",
            Self::Extension => "extension",
        }
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub(crate) fn built_in_bytes(self) -> &'static [u8] {
        match self {
            Self::Clause => include_bytes!("../../../training/clause_network.bin"),
            Self::Command => include_bytes!("../../../training/command_network.bin"),
            Self::Extension => include_bytes!("../../../training/extension_network.bin"),
        }
    }

    pub(super) fn get_built_in_weights(self) -> &'static SelectionWeights {
        static WEIGHTS: [OnceLock<SelectionWeights>; NetworkKind::ALL.len()] =
            [const { OnceLock::new() }; _];
        WEIGHTS[self as usize].get_or_init(|| {
            SelectionWeights::decode(self.built_in_bytes()).expect("the built-in weights are valid")
        })
    }
}
