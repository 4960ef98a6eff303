(* The tactic. *)

(* Set this before the first call. Add `--store` and a directory to keep what is learned. *)
let prentice_command : string list ref = ref ["prentice"; "serve"];;

(* Seconds for the search, and for each of the two stages of replaying its proof. *)
let prentice_time : float ref = ref 5.0;;
let prentice_replay_time : float ref = ref 2.0;;

let PRENTICE_TAC : tactic =
  let running : Prentice_server.t option ref = ref None in
  let find_premises (statement : term) : Prentice_library.fact list option =
    let server = match !running with Some server -> server | None -> Prentice_server.start !prentice_command in
    running := Some server;
    try
      Prentice_server.add server (Prentice_library.facts ());
      Prentice_server.prove server !prentice_time "goal" statement
    with error ->
      (* After an interrupt or an error, the server's set of facts is unknown. *)
      running := None; Prentice_server.stop server; raise error in
  fun ((assumptions, conclusion) as goal) ->
    match find_premises (itlist (fun (_, assumption) -> curry mk_imp (concl assumption)) assumptions conclusion) with
    | None -> failwith "PRENTICE_TAC: no proof found"
    | Some facts ->
        match Prentice_replay.find_tactic !prentice_replay_time facts goal with
        | Some (text, tactic) -> Format.printf "%s@." text; tactic goal
        | None -> failwith ("PRENTICE_TAC: no tactic replays the proof from " ^ Prentice_replay.format_fact_list facts);;
