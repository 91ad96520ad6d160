use crate::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

struct Memory(Vec<(&'static str, Vec<u8>)>);

impl Source for Memory {
    fn size(&self, path: &str) -> Option<u64> {
        self.read(path).ok().map(|bytes| bytes.len() as u64)
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        self.0.iter().find(|(name, _)| *name == path).map(|(_, bytes)| bytes.clone()).ok_or_else(|| "missing".into())
    }
}

const ROOT: &str = r#"<div data-composition-id="ad" data-width="320" data-height="180" data-duration="2">"#;

fn report(html: impl Into<Vec<u8>>) -> Report {
    let files = vec![
        ("index.html", html.into()),
        ("图 1&2.PNG", vec![]),
        ("css/a.css", b"@import 'a.css';\np { background: url(gone.png) }".to_vec()),
    ];
    lint(&Memory(files), "index.html")
}

#[track_caller]
fn check(html: &str, expected: &[&str]) {
    let found = report(html.replace("ROOT", ROOT)).findings;
    let found: Vec<_> = found.iter().map(|f| format!("{}:{} {:?} {}", f.file, f.line, f.severity, f.code)).collect();
    assert_eq!(found, expected);
}

#[test]
fn a_film_needs_a_root_in_its_document() {
    check("ROOT", &[]);
    check("<div></div>", &["index.html:1 Error root_missing_composition_id"]);
    check("<template>ROOT</div></template><!-- ROOT -->", &["index.html:1 Error root_missing_composition_id"]);
    assert_eq!(lint(&Memory(vec![]), "index.html").findings[0].code, "missing_entry");
}

#[test]
fn sizes_rates_and_lengths_are_checked_at_their_limits() {
    let root = |attributes: &str| format!("\n<div data-composition-id=a data-height=2 {attributes}>");
    check(&root("data-width=7680 data-fps=240 data-duration=3600"), &[]);
    check(&root("data-width=7682"), &["index.html:2 Error root_invalid_dimensions"]);
    check(&root("data-width=2 data-fps=241"), &["index.html:2 Error invalid_frame_rate"]);
    check(&root("data-width=2 data-duration=3601"), &["index.html:2 Error film_too_long"]);
    check(&root("data-width=321"), &["index.html:2 Warning root_odd_dimensions"]);
    check(&root(""), &["index.html:2 Warning root_missing_dimensions"]);
}

#[test]
fn references_resolve_as_in_a_browser() {
    check(r#"ROOT<img src="图 1&amp;2.PNG?v=2"><img src="/%E5%9B%BE%201%262.PNG#x"><img src="data:,">"#, &[]);
    check("ROOT<a href=https://example.com></a><link rel=preconnect href=https://example.com>", &[]);
    check("ROOT\n<img src=gone.png>", &["index.html:2 Error missing_local_asset"]);
    check("ROOT<template><img src=gone.png><style>@import 'gone.css';</style></template>", &[]);
    check("ROOT<script src=//example.com/a.js></script>", &["index.html:1 Error remote_url"]);
    check("ROOT<img src=file:///a.png>", &["index.html:1 Error unreachable_url"]);
    check("ROOT<style>\n\np { mask: URL( 'gone.svg' ) }</style>", &["index.html:3 Warning missing_local_asset"]);
    check("ROOT<link rel=stylesheet href=css/a.css>", &["css/a.css:2 Warning missing_local_asset"]);
    check("<base href=css/>ROOT<img src=a.css>", &[]);
}

#[test]
fn timing_that_is_ignored_is_a_warning() {
    check("ROOT<p id=a-1 data-start=0></p><p data-start='a-1 - 0.5'></p><p data-start=a-1>", &[]);
    check("ROOT<p data-start=b>", &["index.html:1 Warning invalid_start"]);
    check("ROOT<p data-start=0 data-duration=2s>", &["index.html:1 Warning invalid_number"]);
}

#[test]
fn a_feature_that_would_be_ignored_is_an_error() {
    check("ROOT<p data-color-grading=warm>", &["index.html:1 Error unsupported_feature"]);
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = format!("<!doctype html>\n{ROOT}\n<img src=gone.png>");
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let upper = clean.replace("div data-composition-id", "DIV DATA-COMPOSITION-ID").replace("img src", "IMG SRC");
    let saved = [format!("\u{feff}{clean}"), clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), upper];
    for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(report(bytes), report(clean.clone()));
    }
    let latin1 = report([ROOT.as_bytes(), b"\ncaf\xe9"].concat());
    assert_eq!((latin1.findings[0].code, latin1.findings[0].line), ("not_utf8", 2));
}

#[test]
fn scripts_go_first_and_keep_the_documents_mode() {
    assert_eq!(with_scripts("<!-- a -->\n<!DOCTYPE html>\n<p>", "S"), "<!-- a -->\n<!DOCTYPE html>S\n<p>");
    assert_eq!(with_scripts("<HTML><p>", "S"), "S<HTML><p>");
    assert!(with_scripts("<p>", "S").starts_with("<!doctype html>S<style>"));
}

#[test]
fn frame_counts_forgive_rounding_and_nothing_more() {
    let ntsc: FrameRate = "60000/2002".parse().unwrap();
    assert_eq!((ntsc.to_string(), ntsc.frames_in(1.001), ntsc.frames_in(1.0)), ("30000/1001".into(), 30, 30));
    assert_eq!([0.1, 0.10001, 0.101].map(|length| FrameRate::default().frames_in(length)), [3, 3, 4]);
    assert!(["0", "1/0", "0/0", "NaN", "-30", "fast"].iter().all(|text| text.parse::<FrameRate>().is_err()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_frames_time_maps_back_to_it(num in 1001u32..240_000, frame in 0u32..800_000) {
        let rate: FrameRate = format!("{num}/1001").parse().unwrap();
        prop_assert_eq!(rate.frame_at(rate.time_of(frame)), frame);
        prop_assert_eq!(rate.frames_in(rate.time_of(frame + 1)), frame + 1);
    }

    #[test]
    fn a_files_url_maps_back_to_it(path in "[a-z][ #?%&+\\\\é图a-z.]{0,8}(/[A-Z][ #?%a-z]{0,8}){0,2}") {
        prop_assert_eq!(file_path(&format!("{ORIGIN}{}", file_url(&path))), Some(path));
    }

    #[test]
    fn any_markup_gives_findings_on_lines_that_exist(
        html in "(<|>|\"|\n|=|/|é|img |style|select|svg|template|src|url\\(|\\{|data-composition-id |data-start){0,40}"
    ) {
        let lines = html.split('\n').count() as u32;
        prop_assert!(report(html).findings.iter().all(|finding| (1..=lines).contains(&finding.line)));
    }
}
