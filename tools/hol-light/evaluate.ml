(* Measuring the hammer. Load this after prentice.ml. *)

(* Attempts each loaded theorem from the earlier ones. Each gets a row in the `results` file. *)
let prentice_evaluate (results : string) : unit =
  let server = Prentice_server.start !prentice_command and out = open_out results in
  let attempt (name : string) (statement : term) : unit =
    let started = Unix.gettimeofday () in
    let premises = Prentice_server.prove server !prentice_time name statement in
    let seconds = Unix.gettimeofday () -. started in
    let replay facts = Prentice_replay.find_tactic !prentice_replay_time facts ([], statement) in
    let text show value = Option.value (Option.map show value) ~default:"" in
    Printf.fprintf out "%s\t%s\t%.3f\t%s\t%s\n%!" name (if premises = None then "Timeout" else "Theorem") seconds
      (text Prentice_replay.format_fact_list premises) (text fst (Option.bind premises replay)) in
  let visit ((name, theorem) : Prentice_library.fact) : unit =
    attempt name (Prentice_library.statement theorem);
    Prentice_server.add server [name, theorem] in
  output_string out "problem\tstatus\tcpu_seconds\tpremises\ttactic\n";
  do_list visit (Prentice_library.facts ());
  close_out out;
  Prentice_server.stop server;;
