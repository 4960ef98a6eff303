//! The scripts in `tools/`, against the contracts of their hosts, and in the hosts that can be
//! installed.

mod common;

use common::{INFINITE_MODEL_PROBLEM, create_temp_directory, decode_output, run_prentice};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

const THEOREM: &str = "
    fof('thm.list.a, b', axiom, ![X]: (p(X) => q(X))). fof(fact_2E1, hypothesis, p(a)).
    fof(unused, axiom, r). fof(goal, conjecture, q(a)).";
const BINARY: &str = env!("CARGO_BIN_EXE_prentice");
const WHY3_EXAMPLES: &str = "/usr/share/doc/why3-examples/examples/logic";

fn resolve_repository_path(relative_path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative_path)
}

/// Returns a command that runs `program` in `directory`, with `prentice` on its PATH.
fn command_with_path(program: impl AsRef<OsStr>, directory: &Path) -> Command {
    let binary_directory = Path::new(BINARY).parent().unwrap();
    let inherited_path = std::env::var("PATH").unwrap();
    let mut command = Command::new(program);
    command.current_dir(directory);
    command.env(
        "PATH",
        format!("{}:{inherited_path}", binary_directory.display()),
    );
    command
}

/// Creates a directory like StarExec's `bin`, with two problems in it.
fn create_starexec_directory() -> TempDir {
    let directory = create_temp_directory(&[
        ("a theorem.p", THEOREM),
        ("endless.p", INFINITE_MODEL_PROBLEM),
    ]);
    let script = resolve_repository_path("tools/starexec/bin/starexec_run_default");
    std::fs::copy(script, directory.path().join("starexec_run_default")).unwrap();
    std::os::unix::fs::symlink(BINARY, directory.path().join("prentice")).unwrap();
    directory
}

fn spawn_starexec_script(directory: &TempDir, problem: &str, cpu_seconds: &str) -> Child {
    let mut command = command_with_path("sh", directory.path());
    command.arg(directory.path().join("starexec_run_default"));
    command.arg(problem);
    command.env("STAREXEC_WALLCLOCK_LIMIT", "600");
    command.env("STAREXEC_CPU_LIMIT", cpu_seconds);
    command.env("STAREXEC_MAX_MEM", "1024");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.spawn().unwrap()
}

fn read_stdout(child: Child) -> String {
    let (_, stdout, _) = decode_output(child.wait_with_output().unwrap());
    stdout
}

/// Returns the first word of Why3's result for each goal of the file at `path`.
fn prove_with_why3(path: &Path, time_limit: &str) -> Vec<String> {
    let mut command = command_with_path("why3", &resolve_repository_path("tools/why3"));
    command.args(["prove", "--extra-config", "prentice.conf"]);
    command.args(["-P", "prentice", "-t", time_limit]);
    command.arg(path);
    let (_, stdout, stderr) = decode_output(command.output().unwrap());
    let mut results = Vec::new();
    for line in stdout.lines() {
        if let Some(result) = line.strip_prefix("Prover result is: ") {
            results.push(result.split(' ').next().unwrap().to_owned());
        }
    }
    assert!(!results.is_empty(), "{stdout}{stderr}");
    results
}

#[test]
fn holyhammer_script_writes_status_and_used_axioms() {
    for (problem, expected_status, expected_axioms) in [
        (THEOREM, "Theorem\n", "'thm.list.a, b'\nfact_2E1\n"),
        ("fof(g, conjecture, p).", "CounterSatisfiable\n", ""),
    ] {
        let directory = create_temp_directory(&[("a directory/atp_in", problem)]);
        let mut command = command_with_path("sh", directory.path());
        command.arg(resolve_repository_path("tools/holyhammer/prentice.sh"));
        command.args(["600", "a directory"]);
        assert!(command.status().unwrap().success());
        let output_directory = directory.path().join("a directory");
        let read_file = |name| std::fs::read_to_string(output_directory.join(name)).unwrap();
        assert_eq!(read_file("status"), expected_status);
        assert_eq!(read_file("out"), expected_axioms);
    }
}

#[test]
fn starexec_script_prints_status_within_its_limits() {
    let directory = create_starexec_directory();
    let stdout = read_stdout(spawn_starexec_script(&directory, "a theorem.p", "2400"));
    assert!(
        stdout.starts_with("% SZS status Theorem for a theorem\n% SZS output start"),
        "{stdout}"
    );
    let stdout = read_stdout(spawn_starexec_script(&directory, "endless.p", "1"));
    assert_eq!(stdout, "% SZS status Timeout for endless\n");
}

#[test]
fn starexec_script_prints_status_on_signals() {
    let directory = create_starexec_directory();
    for (signal, expected_status) in [
        ("XCPU", "Timeout"),
        ("ALRM", "Timeout"),
        ("TERM", "GaveUp"),
        ("INT", "GaveUp"),
    ] {
        let mut prover = spawn_starexec_script(&directory, "-", "600");
        // Once the prover has read more than a pipe holds, its signal handlers are installed.
        let mut stdin = prover.stdin.take().unwrap();
        stdin.write_all(&[b' '; 1 << 20]).unwrap();
        let kill_command = format!("kill -{signal} {}", prover.id());
        Command::new("sh")
            .args(["-c", &kill_command])
            .status()
            .unwrap();
        assert_eq!(
            read_stdout(prover),
            format!("% SZS status {expected_status} for stdin\n")
        );
    }
}

#[test]
fn sledgehammer_configuration_finds_status_and_used_facts() {
    let theory_path = resolve_repository_path("tools/sledgehammer/Prentice.thy");
    let theory = std::fs::read_to_string(theory_path).unwrap();
    let find_string = |prefix: &str| {
        theory
            .split('"')
            .find(|text| text.starts_with(prefix))
            .unwrap()
    };
    let polymorphic_fact = "tff(t, type, p: !>[A: $tType]: (A > $o)).
                            tff(fact_0, axiom, ![A: $tType, X: A]: p(A, X)).";
    let mut unused_facts = String::new();
    for index in 1..2048 {
        unused_facts += &format!("fof(fact_{index}, axiom, unused{index}).\n");
    }
    for problem in [
        "fof(fact_0, axiom, ![X]: ((p(X) & q) | r)). fof(conj_0, conjecture, r | q).",
        &format!("{polymorphic_fact} tff(conj_0, conjecture, p($i, c))."),
        &format!("{polymorphic_fact} tff(conj_0, conjecture, p($i, $ite(p($i, d), c, d)))."),
        "thf(t, type, q: $o). thf(fact_0, axiom, ![A: $tType, P: A > $o, X: A]: ((P @ X) => q)).
         thf(conj_0, conjecture, q).",
    ] {
        let directory = create_temp_directory(&[("prob", format!("{problem}\n{unused_facts}"))]);
        let arguments = format!("{} 600.000 prob", find_string("prove --"));
        let (_, stdout, stderr) = run_prentice(directory.path(), &arguments);
        assert_eq!(stderr, "");
        assert_eq!(stdout.matches("SZS status").count(), 1, "{stdout}");
        let (_, proof) = stdout
            .split_once(find_string("% SZS output start"))
            .unwrap();
        let (proof, _) = proof.split_once(find_string("% SZS output end")).unwrap();
        let leaves = proof.lines().filter(|line| line.contains("file("));
        let leaf_names: BTreeSet<&str> = leaves
            .map(|line| line.split(['(', ',']).nth(1).unwrap())
            .collect();
        assert_eq!(leaf_names, BTreeSet::from(["conj_0", "fact_0"]));
        let last_step = proof.trim_end().lines().last().unwrap();
        assert!(last_step.contains("$false, inference("), "{last_step}");
    }
}

#[test]
#[ignore = "needs why3 and why3-examples"]
fn why3_proves_its_examples() {
    for example in ["agatha.why", "genealogy.why", "scottish-private-club.why"] {
        for result in prove_with_why3(&Path::new(WHY3_EXAMPLES).join(example), "60") {
            assert_eq!(result, "Valid", "{example}");
        }
    }
}

#[test]
#[ignore = "needs why3"]
fn why3_does_not_prove_a_false_goal() {
    let theory = "theory T type t predicate p t goal G: forall x y. p x -> p y end";
    let directory = create_temp_directory(&[("false.why", theory)]);
    let result = prove_with_why3(&directory.path().join("false.why"), "1").concat();
    assert!(
        ["Unknown", "Timeout"].contains(&result.as_str()),
        "{result}"
    );
}

#[test]
#[ignore = "needs hol-light"]
fn hol_light_replays_proofs_and_exports_its_library() {
    let directory = tempfile::tempdir().unwrap();
    let mut command = command_with_path("hol-light", directory.path());
    command.env("PRENTICE_TOOLS", resolve_repository_path("tools/hol-light"));
    command.stdin(std::fs::File::open(resolve_repository_path("tests/hol_light.ml")).unwrap());
    let (_, stdout, stderr) = decode_output(command.output().unwrap());
    let (_, transcript) = stdout.rsplit_once("the session begins").unwrap();
    assert!(
        transcript.contains("all checks passed"),
        "{transcript}{stderr}"
    );
    assert!(!transcript.contains("Error"), "{transcript}");
    assert!(!transcript.contains("Exception"), "{transcript}");

    let list = std::fs::read_to_string(directory.path().join("corpus/all.list")).unwrap();
    let find_offset = |name: &str| list.find(&format!("_{name}.p")).unwrap();
    assert!(find_offset("ADD_SYM") < find_offset("REAL_ADD_SYM"));
    assert!(list.lines().count() > 2000);
    let last_problem = format!("corpus/{}", list.lines().last().unwrap());
    let (_, stdout, _) = run_prentice(directory.path(), &format!("{last_problem} --time 600"));
    assert!(stdout.contains("status Theorem"), "{stdout}");
    let (_, ranking, _) = run_prentice(directory.path(), &format!("premises {last_problem}"));
    assert_eq!(ranking.lines().count(), list.lines().count());
}

#[test]
#[ignore = "needs slurm-wlm, munge and parallel, and root"]
fn shards_on_slurm_and_under_parallel_match_one_process() {
    let directory = tempfile::tempdir().unwrap();
    let mut command =
        command_with_path(resolve_repository_path("tests/slurm.sh"), directory.path());
    command.arg(resolve_repository_path("problems/library"));
    command.arg("300000");
    let (code, stdout, stderr) = decode_output(command.output().unwrap());
    assert_eq!(code, 0, "{stdout}{stderr}");
}
