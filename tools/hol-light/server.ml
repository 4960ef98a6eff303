(* A `prentice serve` process, and the declarations and facts that were sent to it. *)

module Prentice_server = struct
  type t = {
    channels : in_channel * out_channel;
    declared : (string, unit) Hashtbl.t;
    facts : (string, thm) Hashtbl.t;
  }

  let start (command : string list) : t =
    (* So that a server that has died raises an exception, and does not end HOL Light. *)
    Sys.set_signal Sys.sigpipe Sys.Signal_ignore;
    let channels =
      try Unix.open_process_args (hd command) (Array.of_list command)
      with Unix.Unix_error (error, _, _) -> failwith ("cannot start " ^ hd command ^ ": " ^ Unix.error_message error) in
    { channels = channels; declared = Hashtbl.create 1000; facts = Hashtbl.create 10000 }

  let stop (server : t) : unit =
    Unix.kill (Unix.process_pid server.channels) Sys.sigkill;
    ignore (Unix.close_process server.channels)

  (* For printable ASCII and line ends, OCaml's escapes are JSON's. *)
  let encode_json_string (text : string) : string = "\"" ^ String.escaped text ^ "\""

  let find_group (pattern : string) (response : string) : string option =
    try ignore (Str.search_forward (Str.regexp pattern) response 0); Some (Str.matched_group 1 response)
    with Not_found -> None

  let call (server : t) (name : string) (parameters : string) : string =
    let responses, requests = server.channels in
    let response =
      try
        Printf.fprintf requests "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"%s\",\"params\":{%s}}\n%!" name parameters;
        input_line responses
      with End_of_file | Sys_error _ -> failwith "Prentice has stopped" in
    match find_group "\"message\":\"\\(.*\\)\"" response with
    | Some message -> failwith ("Prentice: " ^ message)
    | None -> response

  let add_text (server : t) (text : string) : unit = ignore (call server "add" ("\"tptp\":" ^ encode_json_string text))

  (* Sends those of the facts that are new, or whose names have been bound again. *)
  let add (server : t) (facts : Prentice_library.fact list) : unit =
    let is_new (name, theorem) : bool =
      match Hashtbl.find_opt server.facts name with Some sent -> sent != theorem | None -> true in
    let text = Buffer.create 4096 in
    let write (name, theorem) : unit =
      let statement = Prentice_library.statement theorem in
      Buffer.add_string text (Prentice_thf.declarations server.declared statement);
      Buffer.add_string text (Prentice_thf.axiom name statement);
      Hashtbl.replace server.facts name theorem in
    do_list write (filter is_new facts);
    add_text server (Buffer.contents text)

  (* Returns the facts from which `statement` was proved, or None if it was not. *)
  let prove (server : t) (seconds : float) (name : string) (statement : term) : Prentice_library.fact list option =
    let declarations = Prentice_thf.declarations server.declared statement in
    if declarations <> "" then add_text server declarations;
    let goal = encode_json_string (Prentice_thf.conjecture name statement) in
    let response = call server "prove" (Printf.sprintf "\"tptp\":%s,\"time\":%f" goal seconds) in
    match find_group "\"status\":\"\\([A-Za-z]*\\)" response, find_group "\"premises\":\\[\\([^]]*\\)" response with
    | Some "Theorem", Some names ->
        Some (map (fun name -> name, Hashtbl.find server.facts name) (Str.split (Str.regexp "[\",]+") names))
    | _ -> None
end;;
