(* A hammer for HOL Light (docs/hol-light.md). Load this file with `loadt`. *)

Topdirs.dir_load Format.std_formatter "unix.cma";;
Topdirs.dir_load Format.std_formatter "str.cma";;

do_list
  (fun (file : string) -> loadt (Filename.concat (Filename.dirname !Location.input_name) file))
  ["library.ml"; "thf.ml"; "server.ml"; "timer.ml"; "replay.ml"; "hammer.ml"; "export.ml"];;
