(* Finding a proof by HOL Light's own tactics, given the facts that it needs. *)

module Prentice_replay = struct
  (* A tactic, with its source text. *)
  type step = string * tactic
  type facts = Prentice_library.fact list

  let format_fact_list (facts : facts) : string = "[" ^ String.concat "; " (map fst facts) ^ "]"

  let apply_with_facts (name : string) (tactic : thm list -> tactic) (facts : facts) : step =
    name ^ format_fact_list facts, (fun goal -> tactic (map snd facts) goal)

  (* Returns true if each conjunct of the theorem defines a constant at distinct variables. *)
  let is_definition ((_, theorem) : Prentice_library.fact) : bool =
    let defines (part : term) : bool =
      let equation = snd (strip_forall part) in
      is_eq equation &&
      let head, arguments = strip_comb (lhs equation) in
      is_const head && forall is_var arguments && not (free_in head (rhs equation)) in
    forall defines (conjuncts (concl theorem))

  let is_equation ((_, theorem) : Prentice_library.fact) : bool =
    forall (is_eq o snd o strip_forall) (conjuncts (snd (strip_forall (concl theorem))))

  (* Returns true if the theorem concludes `!x. P x` for a variable `P`. *)
  let is_induction ((_, theorem) : Prentice_library.fact) : bool =
    let body = snd (strip_forall (concl theorem)) in
    is_imp body && is_forall (rand body) && is_var (fst (strip_comb (snd (strip_forall (rand body)))))

  let extensionality : facts = ["FUN_EQ_THM", FUN_EQ_THM]

  (* Each of these uses the assumptions, of which an earlier step may have made some. *)
  let meson : facts -> step = apply_with_facts "ASM_MESON_TAC" ASM_MESON_TAC
  let metis : facts -> step = apply_with_facts "ASM_METIS_TAC" ASM_METIS_TAC
  let rewrite : facts -> step = apply_with_facts "ASM_REWRITE_TAC" ASM_REWRITE_TAC
  let simp : facts -> step = apply_with_facts "ASM_SIMP_TAC" ASM_SIMP_TAC
  let strip : step = "REPEAT STRIP_TAC", REPEAT STRIP_TAC
  let split : step =
    "REPEAT(STRIP_TAC ORELSE EQ_TAC ORELSE COND_CASES_TAC)", REPEAT (STRIP_TAC ORELSE EQ_TAC ORELSE COND_CASES_TAC)

  let match_conclusion ((name, theorem) : Prentice_library.fact) : step =
    "MATCH_MP_TAC " ^ name, (fun goal -> MATCH_MP_TAC theorem goal)

  (* Returns scripts that do induction on each of the goal's first variables, followed by scripts that only split cases. *)
  let list_induction_scripts (facts : facts) ((name, theorem) as principle : Prentice_library.fact) : step list list =
    let rest = filter (fun other -> other != principle) facts in
    let fix = "GEN_TAC", GEN_TAC and swap = apply_with_facts "ONCE_REWRITE_TAC" ONCE_REWRITE_TAC ["SWAP_FORALL_THM", SWAP_FORALL_THM] in
    let extend = apply_with_facts "REWRITE_TAC" REWRITE_TAC extensionality in
    let prefixes = [[]; [fix]; [fix; fix]; [swap]; [fix; swap]; [fix; fix; fix]; [extend]; [fix; extend]; [fix; fix; extend]] in
    let suffixes = [[strip; simp rest; meson rest]; [meson rest]; [apply_with_facts "SIMP_TAC" SIMP_TAC rest; metis rest]] in
    let cases = try ["prove_cases_thm " ^ name, prove_cases_thm theorem] with Failure _ -> [] in
    allpairs (fun suffix prefix -> prefix @ match_conclusion principle :: suffix) suffixes prefixes
    @ [[meson (cases @ rest)]; [metis (cases @ rest)]]

  (* MESON does not look under binders, so the rules are applied to the other facts too. *)
  let build_unfolding_script (rules : facts) (others : facts) : step list =
    [rewrite rules;
     "ASM_MESON_TAC(map (REWRITE_RULE" ^ format_fact_list rules ^ ") " ^ format_fact_list others ^ ")",
     fun goal -> ASM_MESON_TAC (map (REWRITE_RULE (map snd rules)) (map snd others)) goal]

  let list_scripts_starting_with (facts : facts) ((name, theorem) as fact : Prentice_library.fact) : step list list =
    let rest = filter (fun other -> other != fact) facts in
    [[rewrite [fact]; metis facts]; [strip; match_conclusion fact; rewrite []; meson rest];
     [rewrite ["GSYM " ^ name, GSYM theorem]; metis facts]; [apply_with_facts "ONCE_REWRITE_TAC" ONCE_REWRITE_TAC [fact]; meson rest]]

  (* What Prentice gets from the definitions of set comprehension, HOL Light's tactics get from its rules. *)
  let list_set_scripts (facts : facts) : step list list =
    let primitive, rest = partition (fun (name, _) -> mem name ["IN"; "GSPEC"; "SETSPEC"]) facts in
    let definitions, others = partition is_definition rest and set = apply_with_facts "ASM SET_TAC" (ASM SET_TAC) in
    let rules = ["EXTENSION", EXTENSION; "IN_ELIM_THM", IN_ELIM_THM; "NOT_IN_EMPTY", NOT_IN_EMPTY] in
    let unfold = filter (fun (name, _) -> name <> "EMPTY") definitions in
    if primitive = [] then [] else
    [[set others]; [rewrite unfold; set others]; [rewrite (rules @ unfold); meson others];
     [rewrite (rules @ unfold); metis others]; [split; simp others; set others]; build_unfolding_script (rules @ unfold) others]

  (* Returns the decision procedures for the goal's types, which are much faster than MESON and METIS. *)
  let list_decision_procedures (facts : facts) (goal : term) : step list =
    let has_type (name : string) : bool = can (find_term (fun tm -> type_of tm = mk_type (name, []))) goal in
    let numeric =
      ["real", ("ASM_REAL_ARITH_TAC", ASM_REAL_ARITH_TAC); "int", ("ASM_INT_ARITH_TAC", ASM_INT_ARITH_TAC);
       "num", ("ASM_ARITH_TAC", ASM_ARITH_TAC)] in
    map snd (filter (has_type o fst) numeric) @ [apply_with_facts "ASM SET_TAC" (ASM SET_TAC) facts]

  (* Returns the candidate scripts, in descending order of their chance of success. *)
  let list_candidates (facts : facts) (goal : term) : step list list =
    let definitions, others = partition is_definition facts and equations, rules = partition is_equation facts in
    let procedures = list_decision_procedures facts goal in
    flat (map (list_induction_scripts facts) (filter is_induction facts))
    @ list_set_scripts facts
    @ [[meson facts]; [metis facts]; [simp facts]; [rewrite facts]; [split; simp facts; metis facts]]
    @ allpairs (fun prefix procedure -> prefix @ [procedure]) [[]; [rewrite definitions]; [simp facts]] procedures
    @ [[rewrite definitions; split; metis facts]; [rewrite (extensionality @ definitions); meson others];
       [rewrite equations; meson rules]; [rewrite (extensionality @ equations); metis facts];
       build_unfolding_script definitions others; build_unfolding_script (extensionality @ definitions) others; [metis (extensionality @ facts)]]
    @ flat (map (list_scripts_starting_with facts) facts)

  let closes_goal (goal : goal) (tactic : tactic) () : bool =
    let _, subgoals, justify = VALID tactic goal in
    subgoals = [] && aconv (concl (justify null_inst [])) (snd goal)

  (* Tries each candidate for `seconds` / 16, until `seconds` have passed. Then METIS and MESON get `seconds` / 2 each. *)
  let find_tactic (seconds : float) (facts : facts) (goal : goal) : step option =
    let join (steps : step list) : step = String.concat " THEN " (map fst steps), EVERY (map snd steps) in
    let succeeds (limit : float) ((_, tactic) : step) : bool = Prentice_timer.run_with_timeout limit (closes_goal goal tactic) in
    let deadline = Unix.gettimeofday () +. seconds in
    let succeeds_quickly (step : step) : bool = Unix.gettimeofday () < deadline && succeeds (seconds /. 16.0) step in
    match List.find_opt succeeds_quickly (map join (list_candidates facts (snd goal))) with
    | None -> List.find_opt (succeeds (seconds /. 2.0)) [metis facts; meson facts]
    | found -> found
end;;
