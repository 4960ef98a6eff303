(* Runs a tactic with a timeout. *)

(* HOL Light's lexer would take `ITIMER_REAL` for a value. *)
unset_jrh_lexer;;

module Prentice_timer = struct
  exception Timeout

  (* Returns the result of `operation`, or false if it raises an exception or exceeds `seconds`. *)
  let run_with_timeout (seconds : float) (operation : unit -> bool) : bool =
    (* The timer repeats, since a tactic may catch the exception. *)
    let alarm (delay : float) : unit =
      ignore (Unix.setitimer Unix.ITIMER_REAL { Unix.it_value = delay; Unix.it_interval = 0.05 }) in
    let armed = ref true and was_verbose = !verbose in
    let outer = Sys.signal Sys.sigalrm (Sys.Signal_handle (fun _ -> if !armed then raise Timeout)) in
    let finish () : unit = alarm 0.0; Sys.set_signal Sys.sigalrm outer; verbose := was_verbose in
    try
      verbose := false;
      alarm (max seconds 0.001);
      let result = operation () in
      armed := false; finish (); result
    with error ->
      armed := false; finish ();
      if error = Sys.Break then raise error else false
end;;

set_jrh_lexer;;
