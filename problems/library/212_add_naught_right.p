% Adding naught on the right changes nothing.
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
    nat_cases, next_differs]).

thf(add_naught_right, conjecture,
    ![N: nat]: ((add @ N @ naught) = N)).
