(* A user's session with the hammer. The compiler's warnings are its linter. *)

print_endline "the session begins";;
ignore (Warnings.parse_options true "+a-4-40-41-42-44-45-70");;
ignore (Warnings.parse_options false "+a-4-40-41-42-44-45-70");;
do_list (fun file -> loadt (Filename.concat (Sys.getenv "PRENTICE_TOOLS") file)) ["prentice.ml"; "evaluate.ml"];;
ignore (Warnings.parse_options false "-a");;

prentice_time := 30.0;;
prentice_replay_time := 10.0;;
let proves (statement : term) (tactic : tactic) : bool = can prove (statement, tactic);;

let odd_name = new_definition (mk_eq (mk_var ("it's \"odd\\", `:num->bool`), `\n. n = 7`));;
let WITH_PRIME' = new_definition `twice (f:A->A) x = f (f x)`;;

(* The printed line is a proof too. *)
let replayed : tactic ref = ref NO_TAC;;
let prints_a_proof (statement : term) (facts : Prentice_library.fact list) : bool =
  let text, _ = Option.get (Prentice_replay.find_tactic 10.0 facts ([], statement)) in
  file_of_string "line.ml" ("replayed := " ^ text ^ ";;");
  loadt "line.ml";
  proves statement !replayed;;

let checks : bool list =
  [proves `!m n p:num. m <= n /\ n < p ==> ~(p <= m)` PRENTICE_TAC;
   proves `!s t:A->bool. s SUBSET t ==> s UNION t = t` (REPEAT STRIP_TAC THEN PRENTICE_TAC);
   proves `twice (\x:A. x) = (\x. x)` PRENTICE_TAC;
   proves (mk_comb (lhs (concl odd_name), `7`)) PRENTICE_TAC;
   prints_a_proof `twice (\x:A. x) = (\x. x)` ["WITH_PRIME'", WITH_PRIME'];
   (prentice_time := 0.5; not (proves `!m n:num. m <= n` PRENTICE_TAC))];;

let LAST = SPEC `7` ADD_SYM;;
prentice_export "corpus";;
if forall I checks then print_endline ("all checks " ^ "passed");;
