//! The workbench's server and the HTML report, without a browser.

mod client;

use aie_eqsat::workbench::{SAMPLE_IR, SAMPLE_RULES};
use client::{MARKUP_IR, Running, aie_eqsat, exchange, start_workbench};
use serde_json::{Value, json};
use std::fs;
use std::net::TcpStream;
use tempfile::TempDir;

struct Bench {
    _server: Running,
    folder: TempDir,
    socket: String,
    /// The page's path, which holds the token.
    path: String,
}

impl Bench {
    fn start(arguments: &[&str]) -> Bench {
        let folder = TempDir::new().unwrap();
        let (server, address) = start_workbench(folder.path(), arguments);
        let (socket, path) = address.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Bench { _server: server, folder, socket: socket.to_owned(), path: format!("/{path}") }
    }

    fn own_headers(&self) -> [String; 2] {
        [format!("Host: {}", self.socket), format!("Origin: http://{}", self.socket)]
    }

    fn post(&self, name: &str, body: &Value) -> (u16, String) {
        exchange(&self.socket, &format!("POST {}{name}", self.path), &self.own_headers(), &body.to_string())
    }

    fn ask(&self, name: &str, body: &Value) -> Value {
        let (status, answer) = self.post(name, body);
        assert_eq!(status, 200, "{answer}");
        serde_json::from_str(&answer).unwrap()
    }

    fn analyze(&self, ir: &str, rules: &str) -> Value {
        self.ask("analyze", &json!({"ir": ir, "rules": rules, "fp": "exact"}))
    }
}

#[test]
fn it_answers_only_its_own_page() {
    let bench = Bench::start(&["--rules", "mine.rules"]);
    let (socket, path, [host, origin]) = (&bench.socket, &bench.path, bench.own_headers());
    let send = |line: &str, headers: &[&str]| {
        let headers: Vec<String> = headers.iter().map(|&header| header.to_owned()).collect();
        exchange(socket, line, &headers, r#"{"text": "version 1"}"#).0
    };
    let (page, save) = (format!("GET {path}"), format!("POST {path}save"));
    let (other_host, other_origin) = (host.replace("127.0.0.1", "a.invalid"), origin.replace("127.0.0.1", "a.invalid"));
    assert_eq!(send(&page, &[&host]), 200);
    assert_eq!(send(&page, &[&host.replace("127.0.0.1", "localhost")]), 200);
    for (line, headers) in [
        ("GET /", &[host.as_str()][..]),
        ("GET //", &[&host]),
        (&format!("GET /{}/", "0".repeat(32)), &[&host]),
        (&format!("GET {}/", &path[..9]), &[&host]),
        (&page, &[&other_host]),
        (&page, &["Host: 127.0.0.1:1"]),
        (&page, &[&host, &other_origin]),
        ("POST /save", &[&host, &origin]),
        (&save, &[&host]),
        (&save, &[&host, "Origin: null"]),
        (&save, &[&host, &other_origin]),
        (&save, &[&other_host, &other_origin]),
    ] {
        assert_eq!(send(line, headers), 403, "{line} with {headers:?}");
    }
    assert_eq!(send(&format!("GET {path}save"), &[&host]), 404);
    assert_eq!(send(&format!("GET {path}../mine.rules"), &[&host]), 404);
    assert_eq!(bench.folder.path().read_dir().unwrap().count(), 0);
    assert_eq!(send(&save, &[&host, &origin]), 200);
}

#[test]
fn bad_bodies_are_refused_and_it_goes_on() {
    let bench = Bench::start(&[]);
    assert_eq!(bench.post("analyze", &json!({"ir": 1})).0, 400);
    let line = format!("POST {}analyze", bench.path);
    assert_eq!(exchange(&bench.socket, &line, &bench.own_headers(), &" ".repeat(33 << 20)).0, 413);
    assert_eq!(bench.analyze(SAMPLE_IR, "")["functions"][0]["report"]["changed"], true);
}

#[test]
fn it_writes_only_the_named_file_and_notices_other_writers() {
    let unnamed = Bench::start(&[]);
    assert_eq!(unnamed.post("save", &json!({"text": "# one"})).0, 403);
    assert_eq!(unnamed.folder.path().read_dir().unwrap().count(), 0);

    let bench = Bench::start(&["--rules", "mine.rules"]);
    let file = bench.folder.path().join("mine.rules");
    bench.ask("save", &json!({"text": "# one", "replaces": "", "path": "other.rules"}));
    assert_eq!(fs::read_to_string(&file).unwrap(), "# one");
    assert_eq!(bench.folder.path().read_dir().unwrap().count(), 1);

    fs::write(&file, "# theirs\r\n").unwrap();
    assert_eq!(bench.post("save", &json!({"text": "# two", "replaces": "# one"})).0, 409);
    assert_eq!(fs::read_to_string(&file).unwrap(), "# theirs\r\n");
    bench.ask("save", &json!({"text": "# two", "replaces": "# theirs\n"}));
    assert_eq!(fs::read_to_string(&file).unwrap(), "# two");
    assert_eq!(bench.post("save", &json!({"text": "# three"})).0, 409);
}

#[test]
fn a_saved_file_keeps_its_line_ends_and_its_byte_order_mark() {
    let bench = Bench::start(&["--rules", "größe.rules"]);
    let file = bench.folder.path().join("größe.rules");
    fs::write(&file, "\u{feff}# one\r\n").unwrap();
    bench.ask("save", &json!({"text": "# one\n# two\n", "replaces": "# one\n"}));
    assert_eq!(fs::read_to_string(&file).unwrap(), "\u{feff}# one\r\n# two\r\n");
}

#[test]
fn a_draft_cannot_name_a_path() {
    let bench = Bench::start(&[]);
    let draft = |id: &str| json!({"id": id, "editor": "rules", "name": "r", "language": "ir", "text": "t", "base": "", "time": 1, "is_shelved": false});
    assert_ne!(bench.post("keep", &draft("../../../../mine")).0, 200);
    assert_eq!(bench.folder.path().read_dir().unwrap().count(), 0);
    assert_eq!(bench.post("keep", &draft("0123456789abcdef")).0, 200);
}

#[test]
fn copies_of_one_draft_do_not_push_out_another() {
    let bench = Bench::start(&[]);
    for time in 0..50 {
        let (id, text) = (format!("{time:016x}"), if time == 0 { "the oldest text" } else { "a copied text" });
        bench.ask("keep", &json!({"id": id, "editor": "rules", "name": "r", "language": "ir", "text": text, "base": "", "time": time, "is_shelved": true}));
    }
    let (_, page) = exchange(&bench.socket, &format!("GET {}", bench.path), &bench.own_headers(), "");
    assert_eq!(["the oldest text", "a copied text"].map(|text| page.matches(text).count()), [1, 39]);
}

#[test]
fn idle_connections_do_not_block_it() {
    let bench = Bench::start(&[]);
    let _idle: Vec<TcpStream> = (0..130).map(|_| TcpStream::connect(&bench.socket).unwrap()).collect();
    assert_eq!(exchange(&bench.socket, &format!("GET {}", bench.path), &bench.own_headers(), "").0, 200);
}

#[test]
fn an_untidy_input_gives_the_same_result_on_the_other_npu() {
    let bench = Bench::start(&[]);
    let tidy = SAMPLE_IR.split_once('\n').unwrap().1;
    let untidy =
        format!("\u{feff}{}", tidy.trim_end().replace('\n', "\r\n").replace("target triple", "target\ttriple"));
    let [tidy, untidy] = [tidy, &untidy]
        .map(|ir| bench.ask("analyze", &json!({"ir": ir, "rules": "", "fp": "exact", "target": "aie2p"})));
    assert_eq!(untidy["model"], "aie2p");
    assert_eq!(tidy["functions"][0]["after"], untidy["functions"][0]["after"]);
    let by_path = json!({"ir": SAMPLE_IR, "rules": "", "fp": "exact", "target": "./aie2.toml"});
    assert!(bench.post("analyze", &by_path).1.contains("there is no built-in model"));
}

#[test]
fn errors_in_both_texts_have_their_places() {
    let analysis = Bench::start(&[]).analyze("\ndefine i32 @f() {\n  ret i32 %x\n}", "\nrule r:  x: i32 => y");
    assert_eq!((&analysis["input_problems"][0]["line"], &analysis["rule_problems"][0]["line"]), (&json!(3), &json!(2)));
}

#[test]
fn the_picture_starts_where_the_users_rule_fired() {
    let bench = Bench::start(&[]);
    let picture = &bench.analyze(SAMPLE_IR, SAMPLE_RULES)["functions"][0]["picture"];
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let pages = 0..number(&picture["class_count"]).div_ceil(number(&picture["page_size"]));
    let classes: Vec<Value> =
        pages.flat_map(|page| bench.ask("classes", &json!({"page": page})).as_array().unwrap().clone()).collect();
    let start = &classes[number(&picture["values"][0]["class"])];
    let ours = start["refinements"].as_array().unwrap().iter().find(|each| each["rule"] == "quarter-squares").unwrap();
    let shift = &classes[number(&ours["to"])]["nodes"][0];
    let product = &classes[number(&shift["operands"][0]["class"])];
    assert_eq!((&shift["label"], &product["nodes"][0]["label"]), (&json!("shl"), &json!("mul")));
    assert_eq!(start["outcome"]["winner"], shift["id"]);

    let nodes = || classes.iter().flat_map(|class| class["nodes"].as_array().unwrap());
    let computed = classes.iter().filter(|class| class["outcome"]["kind"] == "computed");
    let winners: Vec<&Value> = computed.map(|class| &class["outcome"]["winner"]).collect();
    assert!(!winners.is_empty());
    assert!(nodes().all(|node| !winners.contains(&&node["id"]) || node["is_legal"] == true));
    let operands = nodes().flat_map(|node| node["operands"].as_array().unwrap());
    assert!(operands.filter_map(|operand| operand["class"].as_u64()).all(|class| class < classes.len() as u64));
}

#[test]
fn a_comparison_says_why_a_rule_did_nothing() {
    let rules = format!("{SAMPLE_RULES}rule idle:  sdiv(x: i16, 1) => x");
    let comparison = Bench::start(&[]).ask("compare", &json!({"ir": SAMPLE_IR, "rules": rules, "fp": "exact"}));
    assert_eq!(comparison["fates"]["quarter-squares"]["is_used"], true);
    assert!(comparison["fates"]["idle"]["text"].as_str().unwrap().starts_with("no match"));
    assert!(comparison["baseline"][0]["report"]["rules"]["quarter-squares"].is_null());
}

#[test]
fn a_preview_has_a_result_but_no_proof_of_optimality() {
    let edit = json!({"ir": SAMPLE_IR, "rules": SAMPLE_RULES, "fp": "exact"});
    let bench = Bench::start(&[]);
    let [preview, analysis] =
        ["preview", "analyze"].map(|path| bench.ask(path, &edit)["functions"][0]["report"].take());
    assert_eq!(
        (&preview["changed"], &preview["optimal"], &analysis["optimal"]),
        (&json!(true), &json!(false), &json!(true))
    );
}

#[test]
fn a_runaway_rule_is_stopped_by_the_budget_or_before_it_and_named() {
    let ir = "target triple = \"aie2\"\ndefine i32 @f(i32 %a, i32 %b) {\n  %y = add i32 %a, %b\n  ret i32 %y\n}";
    let analysis = Bench::start(&["--node-budget", "90"]).analyze(ir, "rule grow:  a: i32 + b => (a + 1) + (b - 1)");
    let report = &analysis["functions"][0]["report"];
    assert_eq!(report["saturation"], "node-budget");
    assert_eq!(report["runaway"], "grow");

    let analysis = Bench::start(&[]).analyze(ir, "rule grow:  a: i32 + b => (a + 1) + (b - 1)");
    let report = &analysis["functions"][0]["report"];
    let grow = &report["rules"]["grow"];
    assert_eq!((&report["saturation"], &grow["stopped"]), (&json!("runaway"), &json!(true)));
    assert!(grow["nodes_caused"].as_u64() > grow["nodes"].as_u64(), "{grow}");
}

#[test]
fn a_newer_request_ends_the_work_for_the_last() {
    let bench = Bench::start(&[]);
    // Each instance is enumerated in full, which would take many minutes.
    let constants = (0..1000).map(|k| k.to_string()).collect::<Vec<_>>().join(", ");
    let slow = format!(
        "rule r for k in {constants}:  udiv(x: i16 & k, zext<i16>(y: i8)) * zext<i16>(y) + urem(x & k, zext<i16>(y)) => x & k"
    );
    std::thread::scope(|scope| {
        let stale = scope.spawn(|| bench.post("prove", &json!({"rules": slow, "name": "r"})));
        // Either request may reach the server first.
        while !stale.is_finished() {
            bench.post("prove", &json!({"rules": "", "name": "r"}));
        }
        assert_eq!(stale.join().unwrap().0, 409);
    });
}

#[test]
fn the_report_is_one_file_in_which_names_stay_data() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in.ll"), MARKUP_IR).unwrap();
    let run = |arguments| aie_eqsat(folder.path(), arguments).output().unwrap();
    let with_report = run(&["in.ll", "--report", "report.html"]);
    assert!(with_report.status.success());
    assert_eq!(with_report.stdout, run(&["in.ll"]).stdout);

    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert_eq!((page.matches("<script").count(), page.matches("</script").count()), (2, 2));
    let data = page.split_once("id=\"start\">").unwrap().1.split_once('<').unwrap().0;
    let start: Value = serde_json::from_str(data).unwrap();
    assert_eq!(start["analysis"]["functions"][0]["before"]["text"], MARKUP_IR.split_once('\n').unwrap().1.trim_end());
}
