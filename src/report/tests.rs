use super::comparison::compute_mcnemar_p_value;
use super::{Evaluation, ResultsFile, ResultsWriter};
use crate::logic::ContentHash;
use crate::store::Attempt;
use crate::tptp::Status;
use std::time::Duration;

/// The rows of [`build_attempts`] as release 0.4.0 writes them.
const TSV_RESULTS: &str = "\
problem\tstatus\tcpu_seconds\tround\tremembered\tmode\tinferences\tsearch_seconds\tengine
dir/a,b.p\tTheorem\t1.125\t0\ttrue\tdeep@64\t1234567\t0.25\ttableau
./=c.p\tTimeout\t2.0\t1\tfalse\t\t1000\t1.5\t
";

fn build_attempts() -> [Attempt; 2] {
    let proof = Attempt {
        problem: "dir/a,b.p".to_owned(),
        status: Status::Theorem,
        cpu_seconds: 1.125,
        round: 0,
        remembered: true,
        mode: "deep@64".to_owned(),
        inferences: 1_234_567,
        search_seconds: 0.25,
        engine: "tableau".to_owned(),
        leaked: false,
        content_hash: ContentHash::default(),
        charged_seconds: 0.0,
        goal_sketch: Vec::new(),
    };
    let timeout = Attempt {
        problem: "=c.p".to_owned(),
        status: Status::Timeout,
        cpu_seconds: 2.0,
        round: 1,
        remembered: false,
        mode: String::new(),
        inferences: 1000,
        search_seconds: 1.5,
        engine: String::new(),
        leaked: false,
        content_hash: ContentHash::default(),
        charged_seconds: 0.0,
        goal_sketch: Vec::new(),
    };
    [proof, timeout]
}

#[test]
fn writer_selects_delimiter_by_extension() {
    let directory = tempfile::tempdir().unwrap();
    let tsv_results =
        TSV_RESULTS
            .replace('\n', "\tfalse\n")
            .replacen("engine\tfalse", "engine\tleaked", 1);
    let csv_results = tsv_results
        .replace("dir/a,b.p", "\"dir/a,b.p\"")
        .replace('\t', ",");
    for (name, expected) in [
        ("out.tsv", &tsv_results),
        ("out", &tsv_results),
        ("out.csv", &csv_results),
        ("out.CSV", &csv_results),
    ] {
        let path = directory.path().join(name);
        let mut writer = ResultsWriter::create(&path).unwrap();
        writer.write_rows(&build_attempts()).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), *expected);
        assert_eq!(ResultsFile::load(&path).unwrap().attempts, build_attempts());
    }
}

#[test]
fn reader_accepts_files_saved_by_other_programs() {
    let pandas = "\
,problem,status,cpu_seconds,round,remembered,mode,inferences,search_seconds,engine
0,\"dir/a,b.p\",Theorem,1.125,0.0,True,deep@64,1234567.0,0.25,tableau
1,./=c.p,Timeout,2.0,1.0,False,,1000.0,1.5,
";
    let decimal_comma_spreadsheet = "\
sep=;\r
Results;;\r
;;\r
Problem;Status;CPU seconds;Round;Remembered;Mode;Inferences;Search seconds;Engine;\r
dir\\a,b.p;Theorem;1,125;0;TRUE;deep@64;1.234.567;0,25;tableau;\r
./=c.p;Timeout;2;1;FALSE;;1\u{a0}000;1,5;;\r
;;;;;;;;;\r
";
    let quoted_and_reordered = "\
\"engine\",\"status\",\"problem\",cpu_seconds,round,remembered,mode,inferences,search_seconds\r\
tableau,THEOREM,\"dir/a,b.p\",1.125E+00,0,1,deep@64,\"1,234,567\",0.25\r\
, Timeout ,./=c.p,2,1,0,,\"1,000\",1.5";
    for text in [pandas, decimal_comma_spreadsheet, quoted_and_reordered] {
        let file = ResultsFile::parse(text).unwrap();
        assert_eq!(file.attempts, build_attempts(), "{text}");
    }
}

#[test]
fn reader_maps_statuses_of_other_provers() {
    let rows = "a,ContradictoryAxioms,0.5\nb,ResourceOut,1\nc,Unknown,1\nd,Satisfiable,1\n";
    for text in [
        rows.to_owned(),
        format!("problem,status,cpu_seconds\n{rows}"),
    ] {
        let file = ResultsFile::parse(&text).unwrap();
        let statuses: Vec<Status> = file.attempts.iter().map(|row| row.status).collect();
        let expected = [
            Status::Theorem,
            Status::GaveUp,
            Status::GaveUp,
            Status::Satisfiable,
        ];
        assert_eq!(statuses, expected);
        assert!(file.unknown_statuses.iter().eq(["ResourceOut", "Unknown"]));
    }
}

#[test]
fn reader_rejects_invalid_and_ambiguous_cells() {
    let non_negative = "a non-negative number such as 0.5";
    let ambiguous = "a number with a decimal point, since this comma may also group digits";
    let szs_status = "an SZS status such as `Theorem` or `Timeout`";
    for (row, column, expected, cell) in [
        ("a\tTheorem\tNaN", "cpu_seconds", non_negative, "NaN"),
        ("a\tTheorem\t-1", "cpu_seconds", non_negative, "-1"),
        ("a\tTheorem\t", "cpu_seconds", non_negative, ""),
        ("a\tTheorem\t1,234", "cpu_seconds", ambiguous, "1,234"),
        ("a\tunsat\t1", "status", szs_status, "unsat"),
        (
            "a\tTheorem\t1\t0.5",
            "round",
            "a non-negative integer",
            "0.5",
        ),
    ] {
        let text = format!("problem\tstatus\tcpu_seconds\tround\n{row}\n");
        assert_eq!(
            ResultsFile::parse(&text).unwrap_err(),
            format!("line 2: column `{column}`: expected {expected}, but found `{cell}`")
        );
    }
}

#[test]
fn mcnemar_p_value_is_binomial_tail() {
    for (gained_count, lost_count, expected) in [
        (0, 0, 1.0),
        (5, 0, 2.0 / 32.0),
        (2, 8, 112.0 / 1024.0),
        (3000, 3000, 1.0),
    ] {
        let actual = compute_mcnemar_p_value(gained_count, lost_count);
        assert!((actual - expected).abs() < 1e-9, "{actual} != {expected}");
    }
}

#[test]
fn evaluation_computes_documented_measures() {
    let mut evaluation = Evaluation::new(&[1, 3]);
    // The premises have ranks 1 and 3. Of the 4 pairs of a used and an unused fact, 3 are in order.
    evaluation.add_ranking(&[0.5, 0.9, 0.1, 0.7], &[1, 0], Duration::ZERO);
    // This premise has no score.
    evaluation.add_ranking(&[0.5, 0.9], &[7], Duration::ZERO);
    evaluation.add_learning_time(Duration::from_millis(2));
    let expected = "\
proofs\t2
recall at 1\t0.2500
full cover at 1\t0.0000
recall at 3\t0.5000
full cover at 3\t0.5000
mean rank\t2.5
AUC\t0.3750
median ms to rank\t0.000
median ms to learn\t2.000";
    assert_eq!(evaluation.to_string(), expected);
}
