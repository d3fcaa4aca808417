//! The report, from results files to pages.

use std::fs;
use std::path::{Path, PathBuf};

use hpke_bench_report::{
    Build, FORMAT, Machine, Place, Results, Role, Row, Size, Spread, Unit, pages, summary,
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

#[test]
fn updating_a_page_keeps_its_prose() {
    let page = empty_folder("page").join("benchmarks.md");
    let region = |name| format!("\n<!-- results: {name} -->\nstale\n<!-- end -->\n");
    fs::write(
        &page,
        format!("first{}middle{}last", region("peers"), region("dispatch")),
    )
    .unwrap();
    let update = || {
        pages::update_page(&[one_row("CPU", 7.0)], &page)
            .map(|()| fs::read_to_string(&page).unwrap())
    };
    let text = update().unwrap();
    assert!(
        ["first", "7.00 ns", "middle", "Not measured.", "last"]
            .iter()
            .all(|part| text.contains(part))
    );
    assert!(!text.contains("stale"));
    assert_eq!(update().unwrap(), text);

    let unclosed = "prose\n<!-- results: peers -->\nmore prose";
    fs::write(&page, unclosed).unwrap();
    assert!(update().is_err());
    assert_eq!(fs::read_to_string(&page).unwrap(), unclosed);
}
