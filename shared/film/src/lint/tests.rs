//! Each finding, in a film that has it and in the nearest film that has none.

use crate::composition::seconds;
use crate::tests::lint_of;
use crate::variables::{fitted, value_problems};
use serde_json::{Value, json};

type Files = Vec<(&'static str, Vec<u8>)>;

/// A page whose root is on line 1, with `attributes` before its usual ones, and whose body begins on line 2.
fn root(attributes: &str, body: &str) -> Files {
    let usual = "data-composition-id=main data-width=320 data-height=180 data-duration=1 data-no-timeline";
    let page = format!("<div {attributes} {usual}>\n{body}\n</div>");
    vec![("index.html", page.into()), ("a.mp4", vec![]), ("a.svg", b"<svg/>".into())]
}

fn body(html: &str) -> Files {
    root("", html)
}

fn script(code: &str) -> Files {
    body(&format!("<script>\n{code}</script>"))
}

fn with(mut files: Files, path: &'static str, text: &str) -> Files {
    files.push((path, text.into()));
    files
}

fn clip(start: &str, duration: &str) -> String {
    format!(r#"<p data-start="{start}" data-duration="{duration}"></p>"#)
}

#[track_caller]
fn pair(expected: &str, faulty: Files, clean: Files) {
    let found = lint_of(faulty).findings;
    let brief: Vec<_> = found.iter().map(|f| format!("{}:{} {:?} {}", f.file, f.line, f.severity, f.code)).collect();
    assert_eq!(brief, [expected]);
    assert!(!found[0].message.is_empty() && !found[0].fix.is_empty(), "{found:?}");
    assert_eq!(lint_of(clean).findings, []);
}

#[test]
fn the_entry_and_its_root() {
    pair("index.html:1 Error missing_entry", with(vec![], "other.html", "<p>"), body(""));
    let latin_1 = vec![("index.html", [&body("").swap_remove(0).1[..], b"\xe9"].concat())];
    pair("index.html:3 Error not_utf8", latin_1, body("é"));
    pair("index.html:1 Warning root_odd_dimensions", root("data-width=321", ""), root("data-width=322", ""));
    pair("index.html:1 Error invalid_frame_rate", root("data-fps=241", ""), root("data-fps=30000/1001", ""));
    pair("index.html:1 Error film_too_long", root("data-duration=3601", ""), root("data-duration=3600", ""));
}

#[test]
fn clips() {
    pair("index.html:2 Error invalid_number", body(&clip("0", "0,5")), body(&clip("0", ".5s")));
    pair("index.html:2 Error invalid_start", body(&clip("0,5", "1")), body(&clip("0:00.5", "1")));
    pair("index.html:2 Error invalid_number", body("<audio data-volume=loud></audio>"), body("<p data-volume=loud>"));
    let after = |start| body(&format!("<p id=intro data-start=0></p>\n{}", clip(start, "1")));
    pair("index.html:3 Warning invalid_start", after("outro + 0.5"), after("intro + 500ms"));
    pair("index.html:2 Warning clip_after_end", body(&clip("1", "1")), body(&clip("0.9", "1")));
    let engine = |name| root(&format!("data-engine={name}"), &clip("0", "1"));
    pair("index.html:2 Warning om_ignores_clip", engine("om"), engine("hyperframes"));
}

#[test]
fn markup() {
    let inner = |id| body(&format!("<p data-composition-id={id}></p>"));
    pair("index.html:2 Warning duplicate_composition_id", inner("main"), inner("inner"));
    pair("index.html:2 Warning visible_markup_comment", body("/* scene 1 */"), body("<!-- /* scene 1 */ -->"));
    pair(
        "index.html:2 Warning self_closing_media_tag",
        body("<video src='a.mp4' />"),
        body("<video src=a.mp4></video>"),
    );
    let twice = |muted| body(&format!("<video src=a.mp4 {muted}></video><audio src=a.mp4></audio>"));
    pair("index.html:2 Warning video_audio_double_source", twice(""), twice("muted"));
    pair("index.html:2 Error unsupported_feature", body("<p data-hf-studio-x></p>"), body("<p data-hf-x></p>"));
    let chain = |node: &str| format!(r#"data-fx-chain='{{"version":1,"nodes":[{{"id":"a",{node}}}]}}'"#);
    let lane = |target: &str| {
        chain(r#""type":"gain""#) + &format!(r#" data-automation='{{"lanes":[{{"target":"{target}","points":[]}}]}}'"#)
    };
    let param = |param: &str| chain(&format!(r#""type":"lowpass","params":{{{param}}}"#));
    for (finding, wrong, right) in [
        ("Error invalid_sound", chain(r#""type":"wah""#), chain(r#""type":"lowshelf""#)),
        ("Error invalid_sound", param("").replace(":1,", ":2,"), param("")),
        ("Error invalid_sound", param(r#""q":"high""#), param(r#""q":"2""#)),
        ("Error invalid_sound", param(r#""poles":3"#), param(r#""poles":1"#)),
        ("Warning idle_sound_setting", param(r#""freq":80"#), param(r#""frequency":80"#)),
        ("Error invalid_sound", lane("pan"), lane("rate")),
        ("Warning idle_sound_setting", lane("fx.b.gain"), lane("fx.a.gain")),
        ("Error invalid_sound", "data-duck=-12".into(), "data-duck=12".into()),
        ("Error invalid_sound", "data-loudness=14".into(), "data-loudness=-14".into()),
    ] {
        pair(&format!("index.html:2 {finding}"), body(&format!("<p {wrong}></p>")), body(&format!("<p {right}></p>")));
    }
}

#[test]
fn urls() {
    let loading = |url| body(&format!("<script src='{url}'></script>"));
    let package = loading("https://cdn.jsdelivr.net/npm/gsap@3/dist/gsap.min.js");
    pair("index.html:2 Error remote_url", loading("https://cdn.invalid/gsap.js"), package);
    pair("index.html:2 Error unreachable_url", body("<img src=file:///a.png>"), body("<img src='data:image/png,'>"));
    let sheet = |css| with(body("<link rel=stylesheet href=a.css>"), "a.css", css);
    pair("a.css:2 Warning missing_local_asset", sheet("\np { mask: url(b.svg) }"), sheet("\n/* url(b.svg) */"));
}

#[test]
fn sub_compositions() {
    let host = |file: &str| format!("<div data-composition-id=part data-composition-src=parts/{file}></div>");
    let part = |html: &str| with(body(&host("a.html")), "parts/a.html", html);
    pair("parts/a.html:2 Error missing_local_asset", part("\n<img src=b.svg>"), part("\n<img src=../a.svg>"));
    pair("index.html:2 Error missing_or_empty_sub_composition", body(&host("a.html")), part("<p>Hi</p>"));
    pair("parts/a.html:1 Error missing_or_empty_sub_composition", part("<body></body>"), part("<body><p></body>"));
    let nesting = |file| with(part(&format!("\n{}", host(file))), "parts/b.html", "<p>Hi</p>");
    pair("parts/a.html:2 Error nesting_limit", nesting("a.html"), nesting("b.html"));
}

#[test]
fn variables() {
    let values = |json| body(&format!("<p data-variable-values='{json}'></p>"));
    pair("index.html:2 Error invalid_variables", values("{title: 1}"), values(r#"{"title": 1}"#));
    let title = r#"data-composition-variables='[{"id":"title","type":"string","label":"Title","default":"Hi"}]'"#;
    let showing = |name| root(title, &format!("<p data-var-text={name}></p>"));
    pair("index.html:2 Warning unknown_variable", showing("titel"), showing("title"));
}

#[test]
fn styles() {
    let style = |css| body(&format!("<style>\n{css}</style>"));
    pair("index.html:3 Warning css_syntax", style("p { color: red } }"), style("p::after { content: '}' }"));
    let naming = |count| body(&(0..count).map(|n| format!("<p style='font-family: F{n}'>")).collect::<String>());
    // A fragment also names Inter.
    pair("index.html:1 Error too_many_fonts", naming(100), naming(99));
}

#[test]
fn scripts() {
    pair("index.html:4 Error script_syntax", script("let a;\nlet b = ;"), script("let a;\nlet b = a?.b ?? `${/;/v}`;"));
    let file = |code| with(body("<script src=a.js></script>"), "a.js", code);
    pair("a.js:3 Error script_syntax", file("\n\nif (a { }"), file("\n\nif (a) { }"));
    let mut latin_1 = file("");
    latin_1.last_mut().unwrap().1 = b"\nshow('caf\xe9')".to_vec();
    pair("a.js:2 Error not_utf8", latin_1, file("\nshow('café')"));
}

#[test]
fn times_are_read_as_people_write_them() {
    let read = [("0.5s", 0.5), (" 500 MS ", 0.5), ("0:02", 2.0), ("1:02.5", 62.5), ("1:00:03", 3603.0), ("-1", -1.0)];
    for (text, time) in read {
        assert_eq!(seconds(text), Some(time), "{text}");
    }
    for text in ["", "0,5", "s", "2 min", "12f", "1:2", "0:60", "-0:02", "1:1:1:01", "0:02s", "NaN", "inf", "0x10"] {
        assert_eq!(seconds(text), None, "{text}");
    }
}

#[test]
fn a_value_takes_its_variables_type_or_is_refused() {
    let declared = json!([
        { "id": "n", "type": "number", "max": 2000 }, { "id": "on", "type": "boolean" }, { "id": "s", "type": "string" },
        { "id": "pick", "type": "enum", "options": [{ "value": 1 }, "two"] },
    ]);
    let (declared, values) = (declared.as_array().unwrap(), |json: Value| json.as_object().unwrap().clone());
    let problems = |json| value_problems(declared, &values(json), |id| id == "read");
    let good = json!({ "n": " 1840", "on": "TRUE", "s": 7, "pick": "1", "read": [] });
    assert_eq!(problems(good.clone()), [""; 0]);
    assert_eq!(
        fitted(declared, values(good)),
        values(json!({ "n": 1840.0, "on": true, "s": "7", "pick": 1, "read": [] }))
    );
    let bad = [("n", json!("1,840")), ("n", json!("")), ("n", json!(2001)), ("on", json!("yes")), ("s", json!(null))];
    for (id, value) in bad.into_iter().chain([("pick", json!("three")), ("titel", json!("Hi"))]) {
        assert!(problems(json!({ id: value }))[0].contains(id));
    }
}
