//! Grows a small library, proving each theorem from the earlier ones: `cargo run --example
//! library`.

use prentice::{Limits, Prover, Session, SessionError, Store};
use std::time::Duration;

const AXIOMS: &str = "
    fof(associativity, axiom, ![X, Y, Z]: times(times(X, Y), Z) = times(X, times(Y, Z))).
    fof(left_identity, axiom, ![X]: times(one, X) = X).
    fof(left_inverse, axiom, ![X]: times(inverse(X), X) = one).";

const THEOREMS: [(&str, &str); 3] = [
    ("right_inverse", "![X]: times(X, inverse(X)) = one"),
    ("right_identity", "![X]: times(X, one) = X"),
    ("inverse_twice", "![X]: inverse(inverse(X)) = X"),
];

fn main() -> Result<(), SessionError> {
    // `Store::open` would keep what is learned for the next run.
    let mut session = Session::new(Prover::default(), Store::in_memory()?)?;
    session.add(AXIOMS, &Limits::default())?;
    for (name, formula) in THEOREMS {
        let limits = Limits::lasting(Duration::from_secs(10));
        let outcome = session.prove(&format!("fof({name}, conjecture, {formula})."), &limits)?;
        println!(
            "{name}: {} from {}",
            outcome.status,
            outcome.premises.join(", ")
        );
        if outcome.status.is_proof() {
            session.add(
                &format!("fof({name}, axiom, {formula})."),
                &Limits::default(),
            )?;
        }
    }
    Ok(())
}
