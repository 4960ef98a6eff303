//! The commands that read a store work on a read-only one, and do not change it.

mod common;

use common::{create_temp_directory, decode_output, make_trivial_problem, run_prentice};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// The permission bits of a store's directory and of its files.
#[derive(Clone, Copy, Debug)]
struct Modes {
    directory: u32,
    files: u32,
}

const WRITABLE: Modes = Modes {
    directory: 0o755,
    files: 0o644,
};
const READ_ONLY_VARIANTS: [Modes; 3] = [
    Modes {
        directory: 0o555,
        files: 0o444,
    },
    Modes {
        directory: 0o555,
        files: 0o644,
    },
    Modes {
        directory: 0o755,
        files: 0o444,
    },
];

/// Runs `arguments` subject to file permissions, and returns the standard output of its success.
#[track_caller]
fn run_unprivileged(directory: &Path, arguments: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_prentice"));
    if rustix::process::geteuid().is_root() {
        // Root ignores permissions for as long as it has its capabilities.
        command = Command::new("setpriv");
        command.args([
            "--inh-caps=-all",
            "--bounding-set=-all",
            env!("CARGO_BIN_EXE_prentice"),
        ]);
    }
    command
        .current_dir(directory)
        .args(arguments.split_whitespace());
    let (exit_code, stdout, stderr) = decode_output(command.output().unwrap());
    assert_eq!(exit_code, 0, "{arguments}: {stderr}");
    stdout
}

fn set_modes(store_directory: &Path, modes: Modes) {
    for entry in fs::read_dir(store_directory).unwrap() {
        fs::set_permissions(entry.unwrap().path(), Permissions::from_mode(modes.files)).unwrap();
    }
    fs::set_permissions(store_directory, Permissions::from_mode(modes.directory)).unwrap();
}

fn read_files(directory: &Path) -> BTreeMap<OsString, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(directory).unwrap() {
        let entry = entry.unwrap();
        files.insert(entry.file_name(), fs::read(entry.path()).unwrap());
    }
    files
}

fn copy_files(source: &Path, target: &Path) {
    fs::create_dir(target).unwrap();
    for (name, content) in read_files(source) {
        fs::write(target.join(name), content).unwrap();
    }
}

fn create_problems() -> TempDir {
    create_temp_directory(&[
        ("problems/1.p", make_trivial_problem(1)),
        ("problems/2.p", make_trivial_problem(2)),
    ])
}

#[track_caller]
fn add_proof(directory: &Path, problem: &str, store: &str) {
    let (exit_code, _, stderr) = run_prentice(
        directory,
        &format!("{problem} --store {store} --time 60 --cores 1"),
    );
    assert_eq!(exit_code, 0, "{stderr}");
}

/// Checks every command on the store `store` in `directory`, which has `proof_count` proofs.
fn check_read_only_commands(directory: &Path, proof_count: usize) {
    let store_directory = directory.join("store");
    let original_files = read_files(&store_directory);
    copy_files(&store_directory, &directory.join("writable"));
    let expected_export = run_unprivileged(directory, "store export --store writable");
    let expected_summary = run_unprivileged(directory, "store show --store writable");
    assert!(
        expected_summary.starts_with(&format!("{proof_count} proof")),
        "{expected_summary}"
    );

    for (index, modes) in READ_ONLY_VARIANTS.into_iter().enumerate() {
        set_modes(&store_directory, modes);
        let run_command = |arguments: &str| run_unprivileged(directory, arguments);
        assert_eq!(run_command("store show --store store"), expected_summary);
        assert_eq!(run_command("store export --store store"), expected_export);
        run_command(&format!("store merge store --store merged{index}"));
        assert_eq!(
            run_command(&format!("store export --store merged{index}")),
            expected_export
        );
        let output = run_command("problems/2.p --store store --time 60 --cores 1");
        assert!(output.contains("SZS status Theorem"), "{output}");
        run_command("learn problems --store store --time 60 --jobs 1");
        set_modes(&store_directory, WRITABLE);
        assert!(
            read_files(&store_directory) == original_files,
            "the store changed under {modes:?}"
        );
    }
}

#[test]
fn reads_a_store_of_the_current_format() {
    let directory = create_problems();
    let directory = directory.path();
    add_proof(directory, "problems/1.p", "first");
    // A merge writes a snapshot.
    run_unprivileged(directory, "store merge first --store store");
    check_read_only_commands(directory, 1);

    set_modes(&directory.join("store"), READ_ONLY_VARIANTS[0]);
    let output = run_unprivileged(directory, "problems/1.p --store store --time 60 --cores 1");
    set_modes(&directory.join("store"), WRITABLE);
    assert!(output.contains("already had a proof"), "{output}");
}

#[test]
fn caches_no_library_in_a_read_only_store() {
    let directory = create_problems();
    let directory = directory.path();
    let axioms = (0..2000).map(|index| format!("fof(a{index}, axiom, p{index} & q).\n"));
    fs::write(directory.join("all.ax"), axioms.collect::<String>()).unwrap();
    fs::write(
        directory.join("x.p"),
        "include('all.ax'). fof(g, conjecture, p7).",
    )
    .unwrap();
    add_proof(directory, "problems/1.p", "store");
    let cache_directory = directory.join("store/library-cache");
    let prove_read_only = || {
        let database_path = directory.join("store/store.sqlite");
        fs::set_permissions(&database_path, Permissions::from_mode(0o444)).unwrap();
        run_unprivileged(directory, "x.p --store store --time 60 --cores 1");
        fs::set_permissions(&database_path, Permissions::from_mode(0o644)).unwrap();
    };
    prove_read_only();
    assert!(!cache_directory.exists());

    add_proof(directory, "x.p", "store");
    let original_files = read_files(&cache_directory);
    assert_eq!(original_files.len(), 1);
    prove_read_only();
    assert!(read_files(&cache_directory) == original_files);
}

#[test]
fn reads_stores_of_older_formats() {
    for script in [
        include_str!("../src/store/fixtures/format_1.sql"),
        include_str!("../src/store/fixtures/format_2.sql"),
        include_str!("../src/store/fixtures/format_3.sql"),
        include_str!("../src/store/fixtures/format_4.sql"),
    ] {
        let directory = create_problems();
        fs::create_dir(directory.path().join("store")).unwrap();
        let connection =
            rusqlite::Connection::open(directory.path().join("store/store.sqlite")).unwrap();
        connection.execute_batch(script).unwrap();
        connection
            .execute_batch("PRAGMA journal_mode = WAL")
            .unwrap();
        drop(connection);
        check_read_only_commands(directory.path(), 1);
    }
}

#[test]
fn reads_the_proofs_in_a_wal() {
    for has_wal_index in [true, false] {
        let directory = create_problems();
        let directory = directory.path();
        // While this connection is open, no other one checkpoints the WAL.
        let open_store = prentice::Store::open(&directory.join("open")).unwrap();
        add_proof(directory, "problems/1.p", "open");
        copy_files(&directory.join("open"), &directory.join("store"));
        drop(open_store);
        assert_ne!(
            fs::metadata(directory.join("store/store.sqlite-wal"))
                .unwrap()
                .len(),
            0
        );
        if !has_wal_index {
            fs::remove_file(directory.join("store/store.sqlite-shm")).unwrap();
        }
        check_read_only_commands(directory, 1);
    }
}

#[test]
fn ignores_the_uncommitted_changes_in_a_rollback_journal() {
    let directory = create_problems();
    let directory = directory.path();
    add_proof(directory, "problems/1.p", "open");
    let connection = rusqlite::Connection::open(directory.join("open/store.sqlite")).unwrap();
    let statements =
        "PRAGMA journal_mode = DELETE; BEGIN; UPDATE proofs SET problem = 'uncommitted'";
    connection.execute_batch(statements).unwrap();
    connection.cache_flush().unwrap();
    copy_files(&directory.join("open"), &directory.join("store"));
    assert!(directory.join("store/store.sqlite-journal").exists());
    check_read_only_commands(directory, 1);
}
