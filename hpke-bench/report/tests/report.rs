//! The report, from results files to pages.

use std::fs;
use std::path::{Path, PathBuf};

use hpke_bench_report::{
    Build, FORMAT, Machine, Peer, Place, Results, Role, Row, Size, Spread, Unit, pages, summary,
    write_atomically,
};

fn row(study: &str, case: &str, subject: &str, role: Role, runs: &[f64]) -> Row {
    Row {
        place: Place {
            study: study.into(),
            table: "Single shot".into(),
            case: case.into(),
            size: Some(Size::Bytes(1024)),
            masked: false,
        },
        subject: subject.into(),
        role,
        libraries: String::new(),
        unit: Unit::Nanoseconds,
        spread: Spread::of(runs).unwrap(),
        runs: runs.to_vec(),
        target: None,
        reference: None,
        busy: false,
    }
}

fn results(cpu: &str, rows: Vec<Row>) -> Results {
    Results {
        format: FORMAT,
        complete: true,
        quick: false,
        machine: Machine {
            cpu: cpu.into(),
            ..Machine::default()
        },
        build: Build::default(),
        notes: Default::default(),
        peers: Vec::new(),
        failures: Default::default(),
        rows,
    }
}

fn one_row(cpu: &str, nanoseconds: f64) -> Results {
    results(
        cpu,
        vec![row("peers", "seal", "ours", Role::Subject, &[nanoseconds])],
    )
}

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("report")
        .join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn report(name: &str, machines: &[Results]) -> [String; 3] {
    let folder = empty_folder(name);
    pages::write_report(machines, &folder).unwrap();
    ["report.html", "report.md", "results.csv"]
        .map(|file| fs::read_to_string(folder.join(file)).unwrap())
}

#[test]
fn results_survive_saving() {
    let path = empty_folder("saving").join("run.json");
    let saved = one_row("CPU", 1234.5);
    saved.save(&path).unwrap();
    assert_eq!(Results::load(&path).unwrap(), saved);
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

/// The fixture is rows of a real run, one of each kind. Every release must read it as it is.
#[test]
fn the_first_format_still_loads_whole() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/results-v1.json");
    let stored: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let loaded = Results::load(&path).unwrap();
    assert_eq!(serde_json::to_value(&loaded).unwrap(), stored);
    assert!(
        report("first-format", &[loaded])
            .iter()
            .all(|page| page.contains("model 106"))
    );
}

#[test]
fn a_bad_file_is_an_error_that_names_the_cause() {
    let path = empty_folder("bad").join("run.json");
    let negative = serde_json::to_string(&one_row("CPU", -1.0)).unwrap();
    for (text, cause) in [
        (r#"{"format":3}"#, "it has format 3"),
        (r#"{"format":1,"compl"#, "EOF"),
        ("{}", "missing field `format`"),
        (&negative, "out of range"),
    ] {
        fs::write(&path, text).unwrap();
        let error = format!("{:#}", Results::load(&path).unwrap_err());
        assert!(
            error.contains("run.json") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn text_stays_text() {
    const TEXT: &str = "=1+<b>x</b>|[a](b)\"\n../&";
    let mut odd = row(TEXT, TEXT, TEXT, Role::Subject, &[5.0]);
    (odd.place.table, odd.libraries) = (TEXT.into(), TEXT.into());
    let mut run = results(TEXT, vec![odd]);
    run.notes.insert(TEXT.into());
    let [html, markdown, csv] = report("text", &[run]);
    assert!(!html.contains("<b>") && html.contains("=1+&lt;b&gt;x"));
    assert!(!markdown.contains("<b>") && markdown.contains(r"=1+&lt;b>x&lt;/b>\|\[a\](b)"));
    let record = csv::Reader::from_reader(csv.as_bytes())
        .into_records()
        .next()
        .unwrap()
        .unwrap();
    let cells: Vec<_> = record.iter().filter(|cell| cell.contains("<b>")).collect();
    assert_eq!(cells, ["'=1+<b>x</b>|[a](b)\" ../&"; 6]);
}

#[test]
fn machines_stand_side_by_side() {
    let [html, markdown, csv] = report("machines", &[one_row("One", 10.0), one_row("Two", 2e3)]);
    assert!(markdown.contains("| CPU | One | Two |"));
    assert!(
        markdown.contains(
            "| seal, 1 KiB | machine 1 | 10.0 ns |\n| seal, 1 KiB | machine 2 | 2.00 µs |"
        )
    );
    assert_eq!((html.matches("<svg").count(), csv.lines().count()), (2, 3));
    assert!(!html.contains("src=") && !html.contains("<link"));
}

#[test]
fn a_target_takes_the_median_ratio_to_the_fastest_rival() {
    for (target, verdict) in [(1.02, "met"), (1.0, "within noise"), (0.9, "MISSED")] {
        let ours = row(
            "targets",
            "seal",
            "ours",
            Role::Subject,
            &[50.0, 101.0, 300.0],
        );
        let rows = vec![
            Row {
                target: Some(target),
                ..ours
            },
            row("targets", "seal", "slow", Role::Rival, &[900.0; 3]),
            row("targets", "seal", "fast", Role::Rival, &[100.0; 3]),
            row(
                "targets",
                "seal",
                "ours",
                Role::Repeat,
                &[51.0, 101.0, 330.0],
            ),
        ];
        let table = summary::targets(&[results("CPU", rows)]).unwrap();
        let expected = [
            "fast, 100 ns",
            "1.010",
            &format!("{target:.2}"),
            "±2.0%",
            verdict,
        ];
        assert_eq!(table.rows[0][2..], expected);
    }
}

#[test]
fn losses_are_counted_and_listed() {
    let pair = |(case, ours)| {
        [
            row("peers", case, "ours", Role::Subject, &[ours]),
            row("peers", case, "peer", Role::Rival, &[100.0]),
        ]
    };
    let rows = [("win", 96.0), ("tie", 102.0), ("loss", 104.0)]
        .map(pair)
        .concat();
    let machines = [results("CPU", rows)];
    assert_eq!(
        summary::score(&machines).unwrap().rows[0],
        ["peer", "3", "1", "1", "1", "1.02"]
    );
    let losses = summary::losses(&machines).unwrap().rows;
    assert_eq!(
        losses,
        [[
            "Single shot: loss, 1 KiB",
            "104 ns",
            "peer, 100 ns",
            "1.04",
            "–"
        ]]
    );
}

#[test]
fn a_baseline_shows_the_change() {
    let table = summary::changes(&one_row("CPU", 110.0), &one_row("CPU", 100.0)).unwrap();
    assert_eq!(table.rows[0][3..], ["100 ns", "110 ns", "+10.0%"]);
}

/// X25519 `seal` and `open`, where each has another fastest peer and the default `open` loses.
fn two_builds(masked: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for (case, times) in [
        ("X25519 seal", [90.0, 50.0, 100.0, 200.0]),
        ("X25519 open", [120.0, 60.0, 300.0, 100.0]),
    ] {
        let subjects = ["hpke-kit", "hpke-kit, simd", "Go", "CIRCL"];
        for (subject, time) in subjects.into_iter().zip(times) {
            let (role, slowed) = match subject.starts_with("hpke-kit") {
                true => (Role::Subject, masked),
                false => (Role::Rival, false),
            };
            let time = if slowed { time * 1.5 } else { time };
            let mut row = row("targets", case, subject, role, &[time]);
            row.place.masked = masked;
            rows.push(row);
        }
    }
    rows
}

/// A page and a README, each with stale regions, in a new folder.
fn manual(name: &str) -> [PathBuf; 2] {
    let folder = empty_folder(name);
    let region = |name| format!("\n<!-- results: {name} -->\nstale\n<!-- end -->\n");
    let page = ["machines", "targets", "dispatch", "peers"]
        .map(region)
        .join("prose");
    let files = [
        ("docs/benchmarks.md", page + "- **X448 keys.** A cause\n"),
        ("README.md", region("speed")),
    ];
    files.map(|(name, text)| {
        write_atomically(&folder.join(name), &text).unwrap();
        folder.join(name)
    })
}

#[test]
fn publishing_sets_both_builds_against_the_fastest_peer_of_each_row() {
    let [page, readme] = manual("publish");
    let mut run = results("CPU", [two_builds(false), two_builds(true)].concat());
    run.machine.arch = "x86_64".into();
    let peer = |name: &str, not_run: Option<&str>, not_masked: Option<&str>| Peer {
        name: name.into(),
        version: "1".into(),
        not_run: not_run.map(Into::into),
        not_masked: not_masked.map(Into::into),
    };
    run.peers = vec![
        peer("Go", None, Some("no switch")),
        peer("OpenSSL", Some("no headers"), None),
    ];
    let machines = [run];
    let reminders = pages::publish(&machines, &page, Some(&readme)).unwrap();
    assert_eq!(
        reminders,
        [
            "Lost, with no cause stated: X25519 messages",
            "No longer lost, yet with a cause stated: X448 keys"
        ]
    );

    let read = |path: &Path| fs::read_to_string(path).unwrap();
    let (text, folder) = (read(&page), page.with_extension(""));
    let (front, losses) = (read(&readme), read(&folder.join("losses.md")));
    for (file, part) in [
        (&text, "0.90 to 1.20 of the fastest peer's time"),
        (
            &read(&folder.join("fastest.md")),
            "| X25519 | Go / CIRCL, 100 ns / 100 ns | 0.90 / 1.20 | 0.50 / 0.60 | Go / CIRCL | 1.35 / 1.80 | 0.75 / 0.90 |",
        ),
        (
            &text,
            "| X25519 messages | open, seal | CIRCL, Go | 1.20 | 1.35 to 1.80 |",
        ),
        (&text, "Not run: OpenSSL (no headers)."),
        (&text, "masked rows: Go (no switch)."),
        (
            &text,
            "<!-- results: dispatch -->\nNot measured.\n<!-- end -->\nprose",
        ),
        (&text, "- **X448 keys.** A cause"),
        (
            &front,
            "| X25519 | 0.90 / 1.20 | 0.50 / 0.60 | Go / CIRCL |",
        ),
        (&front, "(docs/benchmarks/fastest-peer.svg)"),
        (
            &losses,
            "X25519 seal, 1 KiB, masked | 135 ns | Go, 100 ns | 1.35 |",
        ),
    ] {
        assert!(
            file.contains(part) && !file.contains("stale"),
            "no `{part}` in {file}"
        );
    }
    assert!(folder.join("fastest-peer.svg").is_file());
    assert_eq!(
        Results::load(&folder.join("x86-64.json")).unwrap(),
        machines[0]
    );

    pages::update_page(&machines, &page).unwrap();
    assert_eq!(read(&page), text);
}

#[test]
fn a_refused_publication_changes_nothing() {
    let [page, readme] = manual("refuse");
    let good = results("CPU", two_builds(false));
    let (mut busy, mut failed) = (good.clone(), good.clone());
    busy.rows[5].busy = true;
    failed.failures.insert("a row".into(), "wrong bytes".into());
    assert!(report("busy", &[busy.clone()])[0].contains("X25519 open, 1 KiB (busy host)"));

    let old_page = fs::read_to_string(&page).unwrap();
    let marked = fs::read_to_string(&readme).unwrap();
    for (run, front, cause) in [
        (&busy, &*marked, "targets / Single shot / X25519 open"),
        (&failed, &marked, "a row: wrong bytes"),
        (&good, "prose", "has no line"),
        (
            &good,
            "\n<!-- results: speed -->\nprose",
            "has no `<!-- end -->`",
        ),
    ] {
        fs::write(&readme, front).unwrap();
        let error = pages::publish(std::slice::from_ref(run), &page, Some(&readme)).unwrap_err();
        assert!(format!("{error:#}").contains(cause), "{error:#}");
        assert_eq!(fs::read_to_string(&page).unwrap(), old_page);
        assert_eq!(fs::read_to_string(&readme).unwrap(), front);
        assert!(!page.with_extension("").exists());
    }
}
