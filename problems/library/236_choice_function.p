% A total relation has a choice function.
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
    within_reflexive, within_transitive, within_antisymmetric, least_fixed_least,
    least_fixed_closed, least_fixed_is_fixed, knaster_tarski, greatest_fixed_greatest,
    greatest_fixed_dense, greatest_fixed_is_fixed, least_within_greatest, reaches_reflexive,
    reaches_step, reaches_transitive]).

thf(choice_function, conjecture,
    ![R: $i > $i > $o]: ((![X: $i]: (?[Y: $i]: (R @ X @ Y))) => (?[F: $i > $i]: (![X: $i]: (R @ X @ (F @ X)))))).
