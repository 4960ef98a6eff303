//! Tests of `prentice serve` through its standard input and output.

mod common;

use common::{
    INFINITE_MODEL_PROBLEM, build_command, create_temp_directory, problems_directory, run_prentice,
};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

const FACTS: &str =
    "fof(rule, axiom, ![X]: (p(X) => q(X))). fof('a fact', axiom, p(a)). fof(idle, axiom, r(b)).";
/// A conjecture that follows from `rule` and `a fact`.
const CONJECTURE: &str = "fof(goal, conjecture, q(a)).";

/// A server process. Dropping the client checks that the server exits successfully.
struct Client {
    server: Child,
    responses: BufReader<ChildStdout>,
}

impl Client {
    fn start(directory: &Path, options: &str) -> Self {
        let mut server = build_command(directory, &format!("serve --time 600 {options}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let responses = BufReader::new(server.stdout.take().unwrap());
        Self { server, responses }
    }

    fn send_line(&mut self, line: impl AsRef<[u8]>) {
        let stdin = self.server.stdin.as_mut().unwrap();
        stdin.write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    fn send_request(&mut self, id: u32, method: &str, params: Value) {
        self.send_line(build_request(id, method, params).to_string());
    }

    fn receive_response(&mut self) -> Value {
        let mut line = String::new();
        self.responses.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// Returns the `result` or the `error` of the next response, which must be for `id`.
    fn receive_result(&mut self, id: u32) -> Value {
        let response = self.receive_response();
        assert_eq!(response["id"], id);
        response.get("result").unwrap_or(&response["error"]).clone()
    }

    fn call_method(&mut self, method: &str, params: Value) -> Value {
        self.send_request(0, method, params);
        self.receive_result(0)
    }

    fn add_facts(&mut self, tptp: &str) -> Value {
        self.call_method("add", json!({ "tptp": tptp }))
    }

    fn prove_conjecture(&mut self, tptp: &str) -> Value {
        self.call_method("prove", json!({ "tptp": tptp }))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        if std::thread::panicking() {
            let _ = self.server.kill();
        } else {
            assert!(self.server.wait().unwrap().success());
        }
    }
}

fn build_request(id: u32, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

/// Returns a conjecture on which no search terminates.
fn build_nonterminating_conjecture() -> String {
    format!("{INFINITE_MODEL_PROBLEM} fof(goal, conjecture, unrelated).")
}

#[test]
fn prove_returns_checkable_proof_and_stores_it() {
    let directory = create_temp_directory(&[("whole.p", format!("{FACTS} {CONJECTURE}"))]);
    let directory = directory.path();
    let mut client = Client::start(directory, "--store saved");
    assert_eq!(client.add_facts(FACTS), json!({ "facts": 3 }));
    let result = client.call_method("prove", json!({ "tptp": CONJECTURE, "proof": "tstp" }));
    assert_eq!(result["status"], "Theorem");
    assert_eq!(result["premises"], json!(["rule", "a fact"]));
    assert_eq!(result["leaked"], false);

    std::fs::write(directory.join("proof"), result["proof"].as_str().unwrap()).unwrap();
    let (exit_code, _, stderr) = run_prentice(directory, "check whole.p proof");
    assert_eq!(exit_code, 0, "{stderr}");
    let (_, summary, _) = run_prentice(directory, "store --store saved");
    assert!(summary.starts_with("1 proofs"), "{summary}");

    let params = json!({ "tptp": "fof(goal, conjecture, leak)." });
    client.add_facts("fof(leak, axiom, leak).");
    assert_eq!(client.call_method("prove", params)["leaked"], true);
}

#[test]
fn learn_adds_proof_once_and_affects_ranking() {
    let mut client = Client::start(&problems_directory(), "");
    client.add_facts(FACTS);
    let conjecture = "fof(external, conjecture, s(c)).";
    for is_new in [true, false] {
        let params = json!({ "tptp": conjecture, "premises": ["idle"] });
        assert_eq!(
            client.call_method("learn", params),
            json!({ "new": is_new })
        );
    }
    let params = json!({ "tptp": conjecture, "top": 1, "selector": "knn" });
    let ranking = &client.call_method("rank", params)["premises"];
    assert_eq!(ranking[0]["name"], "idle");
    assert_eq!(ranking.as_array().unwrap().len(), 1);
}

#[test]
fn add_replaces_fact_of_same_name() {
    let directory = tempfile::tempdir().unwrap();
    let mut client = Client::start(directory.path(), "--store saved");
    client.add_facts(FACTS);
    let result = client.add_facts("fof(rule, axiom, ![X]: (r(X) => q(X))).");
    assert_eq!(result, json!({ "facts": 3 }));
    let result = client.prove_conjecture(CONJECTURE);
    assert_eq!(result["status"], "CounterSatisfiable");
    let result = client.prove_conjecture("fof(goal, conjecture, q(b)).");
    assert_eq!(result["premises"], json!(["idle", "rule"]));

    // The replacement has moved `a fact` to another index.
    let params = json!({ "tptp": "fof(next, conjecture, t).", "premises": ["a fact"] });
    client.call_method("learn", params);
    let (_, export, _) = run_prentice(directory.path(), "store export --store saved");
    let row = export.lines().find(|row| row.contains("\"next\"")).unwrap();
    assert!(row.contains("a fact"), "{row}");
}

#[test]
fn declarations_and_axioms_of_conjecture_are_temporary() {
    let mut client = Client::start(&problems_directory(), "");
    client.add_facts(
        "tff(t, type, p: $o). tff(t, type, s: $tType). tff(all, axiom, ![X: s, Y: s]: X = Y).",
    );
    for (sort, expected) in [
        ("s", "Theorem"),
        ("$i", "CounterSatisfiable"),
        ("s", "Theorem"),
    ] {
        let result = client.prove_conjecture(&format!(
            "tff(t, type, c: {sort}). tff(t, type, d: {sort}). tff(goal, conjecture, c = d)."
        ));
        assert_eq!(result["status"], expected);
    }
    let result = client.prove_conjecture("tff(own, axiom, p). tff(goal, conjecture, p).");
    assert_eq!(result["premises"], json!(["own"]));
    let result = client.prove_conjecture("tff(goal, conjecture, p).");
    assert_eq!(result["status"], "CounterSatisfiable");
}

#[test]
fn rejected_add_has_no_effect() {
    let mut client = Client::start(&problems_directory(), "");
    client.add_facts("tff(t, type, p: $o). tff(t, type, s: $tType).");
    let error = client.add_facts("tff(t, type, c: s). tff(a, axiom, p).\ntff(b, axiom, p(c)).");
    assert_eq!(error["code"], 1);
    assert_eq!(error["data"]["line"], 2);
    let result = client.add_facts("tff(t, type, c: $i).");
    assert_eq!(result, json!({ "facts": 0 }));
    let result = client.prove_conjecture("tff(goal, conjecture, p).");
    assert_eq!(result["status"], "CounterSatisfiable");
}

#[test]
fn malformed_line_gets_error_response() {
    let mut client = Client::start(&problems_directory(), "");
    client.send_line("\u{feff}\r");
    let deeply_nested = "[".repeat(100_000);
    let cases: [(&[u8], i32); 6] = [
        (b"{", -32700),
        (b"\xff\xfe", -32700),
        (deeply_nested.as_bytes(), -32700),
        (b"[]", -32600),
        (b"7", -32600),
        (b"{\"id\": 1}", -32600),
    ];
    for (line, expected_code) in cases {
        client.send_line(line);
        assert_eq!(client.receive_response()["error"]["code"], expected_code);
    }
}

#[test]
fn invalid_call_gets_error_that_names_cause() {
    let mut client = Client::start(&problems_directory(), "");
    let tptp = CONJECTURE;
    let truncated = "fof(goal, conjecture, p";
    for (method, params, expected_code, expected_text) in [
        ("guess", json!({}), -32601, "`guess`"),
        ("prove", json!({ "tptp": 3 }), -32602, "tptp"),
        ("prove", json!({ "tptp": tptp, "tme": 1 }), -32602, "`tme`"),
        ("prove", json!({ "tptp": tptp, "time": -1 }), -32602, "time"),
        ("prove", json!({ "tptp": truncated }), 1, "request:1:24"),
        ("rank", json!({ "tptp": "" }), 1, "no conjecture"),
        ("add", json!({ "tptp": tptp }), 1, "has a conjecture"),
        (
            "learn",
            json!({ "tptp": tptp, "premises": ["x"] }),
            1,
            "`x`",
        ),
    ] {
        let error = client.call_method(method, params);
        assert_eq!(error["code"], expected_code, "{error}");
        let message = error["message"].as_str().unwrap();
        assert!(message.contains(expected_text), "{message}");
    }
}

#[test]
fn batch_response_omits_notifications() {
    let mut client = Client::start(&problems_directory(), "");
    let notification = json!({ "jsonrpc": "2.0", "method": "add", "params": { "tptp": FACTS } });
    let request = build_request(1, "add", json!({ "tptp": "" }));
    client.send_line(json!([notification, request]).to_string());
    assert_eq!(
        client.receive_response(),
        json!([{ "jsonrpc": "2.0", "id": 1, "result": { "facts": 3 } }])
    );
}

#[test]
fn prove_stops_at_requested_timeout() {
    let mut client = Client::start(&problems_directory(), "");
    let params = json!({ "tptp": build_nonterminating_conjecture(), "time": 0.05 });
    assert_eq!(client.call_method("prove", params)["status"], "Timeout");
}

#[test]
fn cancelled_waiting_requests_have_no_effect() {
    let directory = tempfile::tempdir().unwrap();
    let mut client = Client::start(directory.path(), "--store saved");
    client.add_facts(FACTS);
    // Requests 2 to 5 wait until request 1 is cancelled, which happens last.
    client.send_request(
        1,
        "prove",
        json!({ "tptp": build_nonterminating_conjecture() }),
    );
    client.send_request(2, "add", json!({ "tptp": "fof(extra, axiom, t)." }));
    client.send_request(
        3,
        "learn",
        json!({ "tptp": CONJECTURE, "premises": ["idle"] }),
    );
    client.send_request(4, "rank", json!({ "tptp": CONJECTURE }));
    client.send_request(5, "prove", json!({ "tptp": CONJECTURE }));
    for id in (1..=5).rev() {
        client.send_request(10 + id, "cancel", json!({ "id": id }));
    }

    assert_eq!(client.receive_result(1)["status"], "GaveUp");
    for id in 2..=4 {
        assert_eq!(client.receive_result(id)["code"], 3);
    }
    assert_eq!(client.receive_result(5)["status"], "GaveUp");
    for id in (1..=5).rev() {
        assert_eq!(client.receive_result(10 + id), json!({ "cancelled": true }));
    }
    assert_eq!(client.add_facts(""), json!({ "facts": 3 }));
    let (_, summary, _) = run_prentice(directory.path(), "store --store saved");
    assert!(summary.starts_with("0 proofs"), "{summary}");
}

#[test]
fn cancel_of_answered_or_unknown_request_returns_false() {
    let mut client = Client::start(&problems_directory(), "");
    client.send_request(1, "add", json!({ "tptp": FACTS }));
    client.receive_result(1);
    for id in [1, 9] {
        let result = client.call_method("cancel", json!({ "id": id }));
        assert_eq!(result, json!({ "cancelled": false }));
    }
}

#[test]
fn cancel_of_running_add_reports_whether_it_took_effect() {
    let directory = tempfile::tempdir().unwrap();
    let pipe_path = directory.path().join("facts.ax");
    let mkfifo_status = Command::new("mkfifo").arg(&pipe_path).status().unwrap();
    assert!(mkfifo_status.success());
    let mut client = Client::start(directory.path(), "");
    client.send_request(1, "add", json!({ "tptp": "include('facts.ax')." }));
    // Opening the pipe returns once the server reads it, so the request is running.
    let mut pipe = std::fs::File::create(&pipe_path).unwrap();
    client.send_request(2, "cancel", json!({ "id": 1 }));
    pipe.write_all(FACTS.as_bytes()).unwrap();
    drop(pipe);

    let was_added = client.receive_result(1) == json!({ "facts": 3 });
    assert_eq!(client.receive_result(2), json!({ "cancelled": !was_added }));
    let expected_count = if was_added { 3 } else { 0 };
    assert_eq!(client.add_facts(""), json!({ "facts": expected_count }));
}
