% Given a function with no fixed point, the sequences of natural numbers cannot be listed.
include('axioms/sets_definitions.ax').
include('axioms/sets_theorems.ax').
include('axioms/relations_definitions.ax').
include('axioms/relations_theorems.ax').
include('axioms/functions_definitions.ax').
include('axioms/functions_theorems.ax').
include('axioms/orders_definitions.ax').
include('axioms/orders_theorems.ax').
include('axioms/lists_definitions.ax').
include('axioms/lists_theorems.ax').
include('axioms/laws_theorems.ax').
include('axioms/higher_definitions.ax').
include('axioms/higher_theorems.ax', [
    nat_cases, next_differs, add_naught_right, add_next_right, add_commutative, add_associative,
    twice_as_add, iterate_add, iterate_fixed_point, iterate_invariant, cantor]).

thf(cantor_sequences, conjecture,
    ![H: nat > nat, F: nat > nat > nat]: ((![N: nat]: ((H @ N) != N)) => (?[G: nat > nat]: (![N: nat]: ((F @ N) != G))))).
