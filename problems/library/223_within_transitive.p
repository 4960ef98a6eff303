% Lying within is transitive.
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
    twice_as_add, iterate_add, iterate_fixed_point, iterate_invariant, cantor, cantor_sequences,
    within_reflexive]).

thf(within_transitive, conjecture,
    ![A: $i > $o, B: $i > $o, C: $i > $o]: (((within @ A @ B) & (within @ B @ C)) => (within @ A @ C))).
