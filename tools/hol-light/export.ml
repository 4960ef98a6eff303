(* The loaded library as a corpus, in which each theorem is to be proved from all the earlier ones. *)

let prentice_export (directory : string) : unit =
  (* A problem includes whole chunks of earlier theorems, and contains the remaining ones. *)
  let chunk_size = 50 in
  let write (name : string) (text : string) : unit = file_of_string (Filename.concat directory name) text in
  let declared = Hashtbl.create 1000 and includes = Buffer.create 1000 and chunk = Buffer.create 10000 in
  let export (theorem_index : int) ((name, theorem) : Prentice_library.fact) : string =
    let statement = Prentice_library.statement theorem in
    let file = Printf.sprintf "%05d_%s.p" theorem_index name in
    Buffer.add_string chunk (Prentice_thf.declarations declared statement);
    write file (Buffer.contents includes ^ Buffer.contents chunk ^ Prentice_thf.conjecture name statement);
    Buffer.add_string chunk (Prentice_thf.axiom name statement);
    if (theorem_index + 1) mod chunk_size = 0 then begin
      let axioms = Printf.sprintf "axioms/%05d.ax" theorem_index in
      write axioms (Buffer.contents chunk);
      Buffer.clear chunk;
      Buffer.add_string includes ("include('" ^ axioms ^ "').\n")
    end;
    file ^ "\n" in
  (* This fails if the directory exists, so nothing is overwritten. *)
  Unix.mkdir directory 0o777;
  Unix.mkdir (Filename.concat directory "axioms") 0o777;
  write "all.list" (String.concat "" (List.mapi export (Prentice_library.facts ())));;
