//! The files and the journal mode of a store.

use super::list_file_names;
use crate::guidance::tests::make_proof;
use crate::store::{ShardRole, Store, is_store_file};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

fn read_journal_mode(store: &Store) -> String {
    let result = store.database.read(|connection| {
        Ok(connection.pragma_query_value(None, "journal_mode", |row| row.get(0))?)
    });
    result.unwrap()
}

fn create_store_with_snapshot(directory: &Path) {
    let mut store = Store::open(directory).unwrap();
    store
        .add_proof("one.p", &make_proof(1, &[2], &[3]))
        .unwrap();
    store.checkpoint().unwrap();
}

#[test]
fn is_store_file_recognizes_names_in_a_store() {
    let root = tempfile::tempdir().unwrap();
    create_store_with_snapshot(&root.path().join("store"));
    for (path, expected) in [
        ("store/store.sqlite", true),
        ("store/store.sqlite-wal", true),
        ("store/store.sqlite-shm", true),
        ("store/store.sqlite-journal", true),
        ("store/model.bin", true),
        ("store/model.partial", true),
        ("store/../store/model.partial", true),
        ("store/shards-tune", true),
        ("store/shards-tune/1-of-2/model.bin", true),
        ("store/library-cache", true),
        ("store/library-cache/0.bin", true),
        ("library-cache/0.bin", false),
        ("absent/store.sqlite", true),
        ("store/results.tsv", false),
        ("model.bin", false),
        ("shards-tune/results.tsv", false),
    ] {
        assert_eq!(is_store_file(&root.path().join(path)), expected, "{path}");
    }
}

#[test]
fn is_store_file_follows_links() {
    let root = tempfile::tempdir().unwrap();
    let resolve = |path| root.path().join(path);
    create_store_with_snapshot(&resolve("store"));
    fs::hard_link(resolve("store/store.sqlite"), resolve("database_link")).unwrap();
    fs::hard_link(resolve("store/model.bin"), resolve("snapshot_link")).unwrap();
    symlink("store/store.sqlite-wal", resolve("dangling_symlink")).unwrap();
    symlink("store", resolve("directory_symlink")).unwrap();
    for path in [
        "database_link",
        "snapshot_link",
        "dangling_symlink",
        "directory_symlink/model.partial",
    ] {
        assert!(is_store_file(&resolve(path)), "{path}");
    }
    fs::write(resolve("results.tsv"), "problem\tstatus\n".repeat(20)).unwrap();
    assert!(!is_store_file(&resolve("results.tsv")));
}

#[test]
fn was_created_is_true_only_for_a_new_store() {
    let directory = tempfile::tempdir().unwrap();
    assert!(Store::open(directory.path()).unwrap().was_created());
    assert!(!Store::open(directory.path()).unwrap().was_created());
}

#[test]
fn stores_of_a_sharded_job_use_a_rollback_journal() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    assert_eq!(read_journal_mode(&Store::open(directory).unwrap()), "wal");
    assert_eq!(
        read_journal_mode(&Store::open_for_role(directory, ShardRole::Merge).unwrap()),
        "delete"
    );
    assert_eq!(
        read_journal_mode(&Store::open(directory).unwrap()),
        "delete"
    );

    let shard = "1/2".parse().unwrap();
    let main_store = Store::open_for_role(directory, ShardRole::Shard(shard)).unwrap();
    let mut shard_store = main_store.open_shard("job", shard).unwrap();
    shard_store
        .add_proof("one.p", &make_proof(1, &[2], &[3]))
        .unwrap();
    assert_eq!(read_journal_mode(&shard_store), "delete");
    assert_eq!(
        list_file_names(&main_store.list_shard_stores("job")[0]),
        ["store.sqlite"]
    );
    assert_eq!(list_file_names(directory), ["shards-job", "store.sqlite"]);
}

#[test]
fn shard_rejects_a_store_with_an_open_wal() {
    let directory = tempfile::tempdir().unwrap();
    let _open_store = Store::open(directory.path()).unwrap();
    let role = ShardRole::Shard("1/2".parse().unwrap());
    let error = Store::open_for_role(directory.path(), role).err().unwrap();
    assert!(
        error.to_string().contains("is in use or was not closed"),
        "{error}"
    );
}
