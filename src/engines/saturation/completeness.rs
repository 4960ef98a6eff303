//! The record of why a saturated clause set may still be unsatisfiable.

use crate::logic::Incompleteness;

/// The reasons for incompleteness that a search has accumulated. Reasons are never removed.
pub struct Completeness {
    reasons: Incompleteness,
    /// Whether a complete search must forgo the simplifications that may lose completeness.
    must_preserve: bool,
}

impl Completeness {
    pub fn new(reasons: Incompleteness, must_preserve: bool) -> Self {
        Self {
            reasons,
            must_preserve,
        }
    }

    pub fn reasons(&self) -> Incompleteness {
        self.reasons
    }

    #[inline]
    pub fn is_complete(&self) -> bool {
        self.reasons.is_empty()
    }

    pub fn add_reason(&mut self, reason: Incompleteness) {
        debug_assert!(!reason.is_empty());
        self.reasons |= reason;
    }

    /// Requests a simplification that may lose completeness. Returns true and records the reason if
    /// the mode permits it or if the search is already incomplete.
    #[must_use]
    pub fn try_waive(&mut self) -> bool {
        if self.must_preserve && self.is_complete() {
            return false;
        }
        self.add_reason(Incompleteness::INCOMPLETE_STRATEGY);
        true
    }
}
