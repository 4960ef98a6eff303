% Iteration keeps an invariant.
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
    twice_as_add, iterate_add, iterate_fixed_point]).

thf(iterate_invariant, conjecture,
    ![F: $i > $i, A: $i > $o, X: $i]: (((A @ X) & (![Y: $i]: ((A @ Y) => (A @ (F @ Y))))) => (![N: nat]: (A @ (iterate @ F @ N @ X))))).
