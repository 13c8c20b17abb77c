//! Reports in HTML, as Chromium lays them out on a desktop, on a phone and for print.

use std::process::Command;

use serde_json::Value;

use crate::html::{MARKUP, with_fleet, with_price_history, with_usage};
use crate::support::{Output, Sandbox};

/// It opens files only, and can resolve no name.
fn chromium(sandbox: &Sandbox, flag: &str, page: &str) -> String {
    let mut command = Command::new("chromium");
    command
        .args(["--headless", "--no-sandbox", "--disable-gpu"])
        .args(["--allow-file-access-from-files", "--hide-scrollbars"])
        .arg("--disable-background-networking")
        .arg("--host-resolver-rules=MAP * ~NOTFOUND")
        .arg("--user-data-dir=profile")
        .arg(flag)
        .arg(sandbox.path(page))
        .current_dir(sandbox.path(""))
        .env("HOME", sandbox.path(""));
    Output::of(&mut command, b"").ok().stdout
}

/// Checks what holds for every report, and returns what was measured at each width.
fn lay_out(sandbox: &Sandbox, line: &str) -> Vec<Value> {
    sandbox
        .write(
            "report.html",
            sandbox.run(&format!("{line} -o html")).stdout,
        )
        .write("measure.html", include_str!("chromium.html"));
    let page = chromium(sandbox, "--dump-dom", "measure.html");
    let (_, result) = page.split_once(r#"type="application/json">"#).unwrap();
    let result: Value = serde_json::from_str(result.split_once('<').unwrap().0).unwrap();
    for width in ["desktop", "phone", "print"] {
        let measured = &result[width];
        assert_eq!(measured["scrolls_sideways"], false, "{line}, {width}");
        for fault in [
            "scrolling_tables",
            "cut_labels",
            "overlapping_labels",
            "spilling_figures",
            "active_elements",
            "requests",
        ] {
            assert_eq!(measured[fault], 0, "{line}, {width}: {fault}");
        }
    }
    result.as_object().unwrap().values().cloned().collect()
}

/// Asserts that the bars of a chart are as long as these amounts.
#[track_caller]
fn assert_to_scale(bars: &Value, amounts: &[f64]) {
    let widths = Vec::from_iter(bars.as_array().unwrap().iter().filter_map(Value::as_f64));
    assert_eq!(widths.len(), amounts.len());
    let longest = |values: &[f64]| values.iter().copied().fold(0.0, f64::max);
    assert!(longest(&widths) > 60.0, "{widths:?}");
    for (width, amount) in widths.iter().zip(amounts) {
        let expected = longest(&widths) * amount / longest(amounts);
        assert!((width - expected).abs() < 1.0, "{widths:?}");
    }
}

#[test]
#[ignore = "needs chromium, which .ci/run installs"]
fn a_history_fits_every_width_and_prints() {
    let sandbox = with_price_history();
    for measured in lay_out(&sandbox, "history m5.large") {
        assert_eq!(measured["lines"], 2);
        assert_to_scale(&measured["bars"][0], &[0.03, 0.12]);
    }
    chromium(&sandbox, "--print-to-pdf=report.pdf", "report.html");
    let pdf = std::fs::read(sandbox.path("report.pdf")).unwrap();
    let pages = String::from_utf8_lossy(&pdf)
        .matches("/Type /Page\n")
        .count();
    assert_eq!(pages, 1);
    lay_out(&sandbox, "history m5.large -r all");
}

#[test]
#[ignore = "needs chromium, which .ci/run installs"]
fn advice_on_commitments_fits_every_width() {
    for measured in lay_out(&with_usage(), "commitments usage.csv") {
        assert_eq!(measured["lines"], 2);
    }
}

#[test]
#[ignore = "needs chromium, which .ci/run installs"]
fn a_bill_is_drawn_to_scale_and_shows_markup_as_text() {
    let sandbox = with_fleet();
    for line in ["cost fleet.csv --suggest", "cost fleet.csv --group-by team"] {
        for measured in lay_out(&sandbox, line) {
            assert_to_scale(&measured["bars"][0], &[700.80, 124.10]);
            assert!(measured["text"].as_str().unwrap().contains(MARKUP));
        }
    }
}

#[test]
#[ignore = "needs chromium, which .ci/run installs"]
fn a_plan_fits_every_width() {
    for measured in lay_out(&with_fleet(), "plan shop.yaml") {
        assert!(measured["text"].as_str().unwrap().contains("Total, a year"));
    }
}
