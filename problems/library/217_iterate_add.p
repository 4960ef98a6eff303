% Iterations add up.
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
    twice_as_add]).

thf(iterate_add, conjecture,
    ![F: $i > $i, M: nat, N: nat, X: $i]: ((iterate @ F @ (add @ M @ N) @ X) = (iterate @ F @ M @ (iterate @ F @ N @ X)))).
