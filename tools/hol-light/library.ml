(* The theorems that the toplevel has names for. *)

module Prentice_library = struct
  type fact = string * thm

  (* Oldest first. A name that was bound again counts where it was bound last. *)
  let facts () : fact list =
    let add (name : string) (path : Path.t) (value : Types.value_description) (found : (Ident.t * string) list) =
      match path with
      | Path.Pident ident when name <> "it" && Format.asprintf "%a" Printtyp.type_expr value.Types.val_type = "thm" ->
          (ident, name) :: found
      | _ -> found in
    let older (first, _) (second, _) : int = Ident.compare first second in
    let bound = List.sort older (Env.fold_values add None !Toploop.toplevel_env []) in
    map (fun (_, name) -> name, (Obj.obj (Toploop.getvalue name) : thm)) bound

  let statement (theorem : thm) : term = concl (DISCH_ALL theorem)
end;;
