//! The premises and quantifier steps of one kernel inference, while they are being collected.

use crate::kernel::{Premise, QuantifierStep};
use crate::logic::{Term, TermBank};

/// The arguments of a `Rule::Follows` step.
#[derive(Default)]
pub struct Justification {
    pub premises: Vec<Premise>,
    pub quantifier_steps: Vec<QuantifierStep>,
}

impl Justification {
    /// Adds the instantiation of the formula `quantified` with `value`.
    ///
    /// `last_instance` holds the result of the previous call. If that is `quantified`, the previous
    /// quantifier step is extended, so that a block of quantifiers takes one step.
    pub fn add_instantiation(
        &mut self,
        bank: &mut TermBank,
        quantified: Term,
        value: Term,
        last_instance: &mut Option<Term>,
    ) {
        if *last_instance == Some(quantified)
            && let Some(QuantifierStep::Instance { terms, .. }) = self.quantifier_steps.last_mut()
        {
            terms.push(value);
        } else {
            let terms = vec![value];
            self.quantifier_steps
                .push(QuantifierStep::Instance { quantified, terms });
        }
        *last_instance = Some(bank.instantiate_quantifier(quantified, value));
    }
}
