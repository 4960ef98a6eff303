(* HOL terms as polymorphic TPTP formulas (TH1). *)

module Prentice_thf = struct
  (* TPTP's quotes hold any printable ASCII, and OCaml's escapes turn the rest into that. *)
  let quote (name : string) : string =
    let printable = if Str.string_match (Str.regexp "[ -~]*$") name 0 then name else String.escaped name in
    "'" ^ Str.global_replace (Str.regexp "['\\\\]") "\\\\\\0" printable ^ "'"

  let type_name (name : string) : string = quote (":" ^ name)

  (* No name of a type, a numeral or a TPTP word starts like this. *)
  let constant_name (name : string) : string = quote ("." ^ name)

  let format_application (head : string) (arguments : string list) : string =
    if arguments = [] then head else "(" ^ String.concat " @ " (head :: arguments) ^ ")"

  let rec format_type (variables : hol_type list) (ty : hol_type) : string =
    match ty with
    | Tyvar _ -> "T" ^ string_of_int (index ty variables)
    | Tyapp ("bool", []) -> "$o"
    | Tyapp ("fun", [domain; range]) -> "(" ^ format_type variables domain ^ " > " ^ format_type variables range ^ ")"
    | Tyapp (name, arguments) -> format_application (type_name name) (map (format_type variables) arguments)

  let quantify_types (binder : string) (variables : hol_type list) (body : string) : string =
    let declared = map (fun variable -> format_type variables variable ^ ": $tType") variables in
    if variables = [] then body else "(" ^ binder ^ "[" ^ String.concat ", " declared ^ "]: " ^ body ^ ")"

  (* The constants that TPTP has built in, with their numbers of arguments. *)
  let logical : (string * int) list =
    ["T", 0; "F", 0; "~", 1; "!", 1; "?", 1; "?!", 1; "/\\", 2; "\\/", 2; "==>", 2; "=", 2; "COND", 3]

  let eta_expand (f : term) : term =
    let x = genvar (fst (dest_fun_ty (type_of f))) in
    mk_abs (x, mk_comb (f, x))

  let unique_existence (predicate : term) : term =
    let ty = fst (dest_fun_ty (type_of predicate)) in
    let x = genvar ty and y = genvar ty in
    mk_exists (x, mk_conj (mk_comb (predicate, x), mk_forall (y, mk_imp (mk_comb (predicate, y), mk_eq (y, x)))))

  let type_arguments (name : string) (ty : hol_type) : hol_type list =
    let generic = get_const_type name in
    map (type_subst (type_match generic ty [])) (tyvars generic)

  (* Returns the universal closure of `statement` over its free variables and type variables. *)
  let formula (statement : term) : string =
    let types = type_vars_in_term statement in
    let rec print (bound : term list) (tm : term) : string =
      let head, arguments = strip_comb tm in
      let rec binder (symbol : string) (f : term) : string =
        if not (is_abs f) then binder symbol (eta_expand f) else
        let x, body = dest_abs f in
        let declared = print (x :: bound) x ^ ": " ^ format_type types (type_of x) in
        "(" ^ symbol ^ "[" ^ declared ^ "]: " ^ print (x :: bound) body ^ ")" in
      let built_in (name : string) (operands : term list) : string =
        match name, operands with
        | "T", _ -> "$true"
        | "F", _ -> "$false"
        | "~", [p] -> "(~ " ^ print bound p ^ ")"
        | "?!", [predicate] -> print bound (unique_existence predicate)
        | _, [predicate] -> binder name predicate
        | _, [left; right] ->
            let equality = if type_of left = bool_ty then "<=>" else "=" in
            let symbol = assoc name ["/\\", "&"; "\\/", "|"; "==>", "=>"; "=", equality] in
            "(" ^ print bound left ^ " " ^ symbol ^ " " ^ print bound right ^ ")"
        | _ -> "$ite(" ^ String.concat ", " (map (print bound) operands) ^ ")" in
      match head with
      | Const (name, _) when List.mem_assoc name logical ->
          if length arguments < assoc name logical then binder "^" tm else
          let operands, others = chop_list (assoc name logical) arguments in
          format_application (built_in name operands) (map (print bound) others)
      | Const (name, ty) ->
          format_application (constant_name name) (map (format_type types) (type_arguments name ty) @ map (print bound) arguments)
      | Var _ -> format_application ("X" ^ string_of_int (length bound - index head bound)) (map (print bound) arguments)
      | _ -> format_application (binder "^" head) (map (print bound) arguments) in
    quantify_types "!" types (print [] (list_mk_forall (frees statement, statement)))

  let format_annotated (name : string) (role : string) (text : string) : string =
    "thf(" ^ name ^ ", " ^ role ^ ", " ^ text ^ ").\n"

  let axiom (name : string) (statement : term) : string = format_annotated (quote name) "axiom" (formula statement)

  let conjecture (name : string) (statement : term) : string = format_annotated (quote name) "conjecture" (formula statement)

  (* Returns the declarations that `statement` needs and that `declared` lacks, and adds them to `declared`. *)
  let declarations (declared : (string, unit) Hashtbl.t) (statement : term) : string =
    let text = Buffer.create 256 in
    let declare (name : string) (kind : unit -> string) : unit =
      if not (Hashtbl.mem declared name) then begin
        let line = format_annotated name "type" (name ^ ": " ^ kind ()) in
        Hashtbl.add declared name ();
        Buffer.add_string text line
      end in
    let rec visit_type (ty : hol_type) : unit =
      match ty with
      | Tyvar _ -> ()
      | Tyapp (name, arguments) ->
          let kind () = String.concat " > " (replicate "$tType" (length arguments + 1)) in
          if name <> "bool" && name <> "fun" then declare (type_name name) kind;
          do_list visit_type arguments in
    let rec visit (tm : term) : unit =
      match tm with
      | Comb (first, second) | Abs (first, second) -> visit first; visit second
      | Const (name, ty) when not (List.mem_assoc name logical) ->
          let generic = get_const_type name in
          visit_type ty;
          declare (constant_name name) (fun () -> quantify_types "!>" (tyvars generic) (format_type (tyvars generic) generic))
      | Const (_, ty) | Var (_, ty) -> visit_type ty in
    visit statement;
    Buffer.contents text
end;;
