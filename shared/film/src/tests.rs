use crate::*;
use motionbox_model::FrameRate;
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

pub(crate) fn lint_of(files: Vec<(&'static str, Vec<u8>)>) -> Report {
    lint(&Memory(files), "index.html", Network::Packages, &Variables::new())
}

fn report(html: impl Into<Vec<u8>>) -> Report {
    let files = vec![
        ("index.html", html.into()),
        ("图 1&2.PNG", vec![]),
        ("take #2 100%.mp4", vec![]),
        (
            "css/part.html",
            b"<template>\n<img src=a.css><img src=css/a.css><img src=../a.css></template><img src=gone.png>".to_vec(),
        ),
        ("self.html", b"<p data-composition-src=self.html>".to_vec()),
        ("css/a.css", b"@import 'a.css';\np { background: url(gone.png) }".to_vec()),
    ];
    lint_of(files)
}

fn rewritten(html: &str) -> String {
    let rewriter = Rewriter { source: &Memory(vec![]), dialect: Dialect::HyperFrames, package_prefix: Some("/p/") };
    rewriter.entry("index.html", html, "S")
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
    assert_eq!(lint_of(vec![]).findings[0].code, "missing_entry");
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
    check("ROOT<video src='take #2 100%.mp4'></video>", &[]);
    check("ROOT<script src=//unpkg.com/gsap></script><script src=node_modules/gsap/dist/gsap.js></script>", &[]);
    check("ROOT<script src=https://cdn.jsdelivr.net/gh/a/b.js></script>", &["index.html:1 Error remote_url"]);
}

#[test]
fn a_sub_composition_is_read_where_it_will_be_mounted() {
    check("ROOT<p data-composition-src=css/part.html>", &["css/part.html:2 Error missing_local_asset"]);
    check("ROOT<p data-composition-src=part.html>", &["index.html:1 Error missing_or_empty_sub_composition"]);
    check("ROOT<p data-composition-src=self.html>", &["self.html:1 Error nesting_limit"]);
}

#[test]
fn scripts_and_styles_are_parsed() {
    check("ROOT<script>\nlet a = 1;\nlet = = 2</script>", &["index.html:3 Error script_syntax"]);
    check("ROOT<script type=module>import 'a'; await 1</script><script type=application/json>{]</script>", &[]);
    check("ROOT<script>HyperShader.init({ ease: 'spring(1)' }); __hyperframes.pretext</script>", &[]);
    check("ROOT<script>window.__timelines['ad'] = 1</script>", &[]);
    check("ROOT<script>window.__timelines.add = 1</script>", &["index.html:1 Warning timeline_id_mismatch"]);
    check("ROOT<style>p { color: red;\ni { top: 0 }</style>", &["index.html:1 Warning css_syntax"]);
    check("ROOT<style>p { i { top: 0 } }</style>", &[]);
}

#[test]
fn no_nesting_of_a_script_exhausts_the_stack() {
    for piece in ["(", "[", "{", "!", "a=", "`${", "a=>", "({a:"] {
        let script = piece.repeat(script::MAX_SCRIPT_BYTES / piece.len());
        check(&format!("ROOT<script>{script}</script>"), &["index.html:1 Error script_syntax"]);
    }
}

#[test]
fn a_films_dialect_follows_its_marks() {
    let dialect = |html: &str| report(html.replace("ROOT", ROOT)).composition.unwrap().dialect;
    for om in ["ROOT<p data-om-id=a>", "ROOT<script>OM.ready(1)</script>", "<p data-composition-id=a data-engine=om>"] {
        assert_eq!(dialect(om), Dialect::Om, "{om}");
    }
    for other in
        ["ROOT<script>DOM.a; 'OM.b'</script>", "<p data-composition-id=a data-engine=hyperframes data-om-id=a>"]
    {
        assert_eq!(dialect(other), Dialect::HyperFrames, "{other}");
    }
}

#[test]
fn families_that_a_film_does_not_bring_are_supplied() {
    let css = "@font-face { font-family: Own } :root { --a: 'Menlo'; --b: Lato } p { font-family: var(--a), own, Open Sans } i { font: 9px Oswald; font-family: system-ui }";
    let families = report(format!("<html>{ROOT}<style>{css}</style>")).outline.families;
    let pairs: Vec<_> = families.iter().map(|family| (&*family.name, &*family.font)).collect();
    assert_eq!(
        pairs,
        [("Inter", "Inter"), ("Menlo", "JetBrains Mono"), ("Open Sans", "Open Sans"), ("Oswald", "Oswald")]
    );
}

#[test]
fn a_generic_family_is_drawn_in_a_font_of_its_kind() {
    for (generic, font) in [("ui-monospace", "JetBrains Mono"), ("Serif", "EB Garamond"), ("sans-serif", "Inter")] {
        let html = format!("<html>{ROOT}<style>p {{ font-family: {generic} }}</style>");
        assert!(rewritten(&html).contains(&format!("font-family: {font}, {generic}")));
        assert_eq!(report(html).outline.families.iter().map(|family| &family.font).collect::<Vec<_>>(), [font]);
    }
}

#[test]
fn timing_that_cannot_be_read_is_found() {
    check("ROOT<p id=a-1 data-start=0></p><p data-start='a-1 - 0.5'></p><p data-start=a-1>", &[]);
    check("ROOT<p data-start=b>", &["index.html:1 Warning invalid_start"]);
    check("ROOT<p data-start=0 data-duration=2f>", &["index.html:1 Error invalid_number"]);
}

#[test]
fn a_feature_that_would_be_ignored_is_an_error() {
    check("ROOT<p data-hf-studio-rotation=1>", &["index.html:1 Error unsupported_feature"]);
    check("ROOT<p data-color-grading=neutral data-vfx-chain={}>", &[]);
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
    assert_eq!((&*latin1.findings[0].code, latin1.findings[0].line), ("not_utf8", 2));
}

#[test]
fn the_runtime_goes_first_and_keeps_the_documents_mode() {
    assert!(rewritten("\n<!DOCTYPE html>\n<p>").starts_with("\n<!DOCTYPE html>S\n<p"));
    assert!(rewritten("<!-- a -->\n<!DOCTYPE html>\n<p>").starts_with("<!doctype html>S<style>"));
    assert!(rewritten("<HTML><p>").starts_with("S<HTML"));
    assert!(rewritten("<p>").starts_with("<!doctype html>S<style>"));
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
    fn any_markup_keeps_its_lines_and_gives_findings_on_them(
        html in "(<|>|\"|\n|=|/|é|img |style|script|font-family:serif|//unpkg.com/|select|svg|template|src|url\\(|\\{|data-composition-id |data-start){0,40}"
    ) {
        let lines = html.split('\n').count() as u32;
        prop_assert_eq!(rewritten(&html).split('\n').count() as u32, lines);
        prop_assert!(report(html).findings.iter().all(|finding| (1..=lines).contains(&finding.line)));
    }
}
