use super::{PageFile, PageWriter, PagedTable, PagedVec, Section};
use crate::limits::{Limits, StopReason};
use std::io;
use tempfile::NamedTempFile;

const RECORD_COUNT: u32 = 40_000;

fn write_file(write_section: impl FnOnce(&mut PageWriter) -> io::Result<Section>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    let mut writer = PageWriter::new(&mut file).unwrap();
    let section = write_section(&mut writer).unwrap();
    writer.finish(&section).unwrap();
    file
}

#[test]
fn paged_vec_agrees_with_vec() {
    let temporary_file = write_file(|writer| writer.write_array(0..RECORD_COUNT));
    let (file, section) = PageFile::open(temporary_file.path()).unwrap();
    let mut actual: PagedVec<u32> = file.open_array(section).into();
    let mut expected: Vec<u32> = (0..RECORD_COUNT).collect();
    for (start, length) in [(0, 0), (0, 256), (255, 2), (300, 30_000), (39_999, 1)] {
        assert_eq!(
            actual.get_slice(start, length),
            &expected[start..][..length]
        );
    }
    for length in [50_000, 40_001, 1000, 0] {
        actual.truncate(length);
        expected.truncate(length);
        actual.extend_from_slice(&[7, 8]);
        expected.extend([7, 8]);
        assert!(actual.iter().eq(expected.iter().copied()), "{length}");
        assert_eq!(actual.get_slice(expected.len() - 2, 2), [7, 8]);
    }
}

#[test]
fn table_finds_every_id_of_a_hash() {
    // The probe sequence of the greatest hash wraps around.
    let entries = [(u64::MAX, 0), (u64::MAX, 1), (0, 2), (u64::MAX, 3)];
    let temporary_file = write_file(|writer| PagedTable::write(writer, 4, entries.into_iter()));
    let (file, section) = PageFile::open(temporary_file.path()).unwrap();
    let table = PagedTable::open(&file, section);
    assert_eq!(table.find_ids(u64::MAX).collect::<Vec<_>>(), [0, 1, 3]);
    assert_eq!(table.find_ids(0).collect::<Vec<_>>(), [2]);
    assert_eq!(table.find_ids(1).count(), 0);
}

#[test]
fn corrupt_page_cancels_the_operation_that_reads_it() {
    let temporary_file = write_file(|writer| writer.write_array(0..RECORD_COUNT));
    let mut bytes = std::fs::read(temporary_file.path()).unwrap();
    bytes[100] ^= 1;
    std::fs::write(temporary_file.path(), bytes).unwrap();
    let (file, section) = PageFile::open(temporary_file.path()).unwrap();
    let records: PagedVec<u32> = file.open_array(section).into();
    assert_eq!(records[1000], 1000);
    assert!(!file.is_corrupt());
    let result = Limits::default().enforce(|| records[0]);
    assert_eq!(result, Err(StopReason::Cancelled));
    assert!(file.is_corrupt());
}
