theory Prentice
  imports Main
begin

text \<open>Registers Prentice with Sledgehammer. Set \<^verbatim>\<open>PRENTICE_HOME\<close> to the directory that has the program,
  import this theory, and call \<^verbatim>\<open>sledgehammer [provers = prentice]\<close>.\<close>

setup \<open>
  let
    val options : string = "prove --cores 1 --proof premises --time"

    fun arguments _ _ _ (timeout : Time.time) (problem : Path.T) : string list =
      [options, Time.toString timeout, File.bash_path problem]

    fun status (failure : ATP_Proof.atp_failure, word : string) = (failure, "% SZS status " ^ word)

    fun slice (facts : int, format : ATP_Problem.atp_format, encoding : string, lambdas : string) =
      ((2, false, false, facts, "mesh"), (format, encoding, lambdas, false, ""))

    fun higher_order polymorphism : ATP_Problem.atp_format =
      ATP_Problem.THF (polymorphism, {with_ite = true, with_let = true}, ATP_Problem.THF_With_Choice)

    val config : Sledgehammer_ATP_Systems.atp_config =
      {exec = (["PRENTICE_HOME"], ["prentice"]),
       arguments = arguments,
       proof_delims = [("% SZS output start Refutation", "% SZS output end Refutation")],
       known_failures = map status
         [(ATP_Proof.Unprovable, "CounterSatisfiable"), (ATP_Proof.Unprovable, "Satisfiable"),
          (ATP_Proof.GaveUp, "GaveUp"), (ATP_Proof.TimedOut, "Timeout"), (ATP_Proof.OutOfResources, "MemoryOut"),
          (ATP_Proof.Inappropriate, "Inappropriate"), (ATP_Proof.MalformedInput, "SyntaxError"),
          (ATP_Proof.MalformedInput, "TypeError"), (ATP_Proof.MalformedInput, "InputError"),
          (ATP_Proof.InternalError, "Error")],
       prem_role = ATP_Problem.Hypothesis,
       generate_isabelle_info = false,
       (* Prentice selects among the facts itself, so it is given many. *)
       good_slices = K (map slice
         [(1024, higher_order ATP_Problem.Polymorphic, "poly_native_higher", ATP_Problem_Generate.keep_lamsN),
          (512, higher_order ATP_Problem.Monomorphic, "mono_native_higher", ATP_Problem_Generate.keep_lamsN),
          (256, ATP_Problem.FOF, "mono_guards??", ATP_Problem_Generate.liftingN)]),
       good_max_mono_iters = Sledgehammer_ATP_Systems.default_max_mono_iters,
       good_max_new_mono_instances = Sledgehammer_ATP_Systems.default_max_new_mono_instances}
  in
    Sledgehammer_ATP_Systems.add_atp ("prentice", fn () => config)
  end
\<close>

end
