use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeMap;

struct Files(BTreeMap<String, String>);

impl Source for Files {
    fn size(&self, path: &str) -> Option<u64> {
        self.0.get(path).map(|text| text.len() as u64).or(path.ends_with(".wav").then_some(1))
    }

    fn read(&self, path: &str) -> std::result::Result<Vec<u8>, String> {
        self.0.get(path).map(|text| text.clone().into_bytes()).ok_or("missing".into())
    }
}

fn item(id: &str, start: Option<f64>, duration: Option<f64>, ripple: Option<bool>) -> Retime {
    let (path, id) = id.split_once('#').unwrap_or(("index.html", id));
    Retime { path: path.into(), id: id.into(), start, duration, ripple, closes_gap: false }
}

fn lasting(id: &str, duration: f64) -> Retime {
    item(id, None, Some(duration), None)
}

/// A sound's name is its length, as in `8.wav`.
fn run(files: &[(&str, &str)], items: &[Retime]) -> Result<Retimed> {
    let files = Files(files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect());
    let pages: Vec<String> = files.0.keys().filter(|path| path.ends_with(".html")).cloned().collect();
    retime(&files, &pages, &|path| path.strip_suffix(".wav")?.parse().ok(), items)
}

/// One side of each `«before→after»`.
fn side(marked: &str, is_after: bool) -> String {
    let parts = marked.split(['«', '»']).enumerate().map(|(at, part)| match part.split_once('→') {
        Some((before, after)) if at % 2 == 1 => [before, after][usize::from(is_after)],
        _ => part,
    });
    parts.collect()
}

/// The files change as marked, and in no other byte. Each line with a ⚠ is named, and no other.
#[track_caller]
fn check_all(files: &[(&str, &str)], items: &[Retime]) {
    let before: Vec<_> = files.iter().map(|(path, marked)| (*path, side(marked, false))).collect();
    let done = run(&before.iter().map(|(path, text)| (*path, text.as_str())).collect::<Vec<_>>(), items).unwrap();
    for ((path, marked), (_, old)) in files.iter().zip(&before) {
        let (found, wanted) = (done.texts.get(*path).unwrap_or(old), side(marked, true));
        let wrong: Vec<_> = found.split('\n').zip(wanted.split('\n')).filter(|(a, b)| a != b).collect();
        assert!(*found == wanted, "{path} has, and should have: {wrong:#?}");
        let flagged = (1..).zip(marked.lines()).filter(|(_, line)| line.contains('⚠')).map(|(line, _)| line);
        let mut named: Vec<u32> = done.findings.iter().filter(|one| one.file == *path).map(|one| one.line).collect();
        named.dedup();
        assert_eq!(named, flagged.collect::<Vec<u32>>(), "{:#?}", done.findings);
    }
}

fn film(length: &str, body: &str) -> String {
    format!("<div id=film data-composition-id=main data-duration=\"{length}\">\n{body}\n</div>")
}

#[track_caller]
fn check(length: &str, body: &str, items: &[Retime]) {
    check_all(&[("index.html", &film(length, body))], items);
}

/// Three scenes of 5 s, of which the second gets 2 s more.
#[track_caller]
fn check_longer(rest: &str) {
    let scenes = r#"<section id=a data-start=0 data-duration=5><h1 id=one></h1></section>
<section id=b data-start=5 data-duration=«5→7»><h1 id=two class=title></h1><svg><path id=line /></svg></section>
<section id=c data-start=«10→12» data-duration=5><h1 id=three class=title></h1></section><i id=bar></i>"#;
    check("«15→17»", &format!("{scenes}\n{rest}"), &[lasting("b", 7.0)]);
}

#[track_caller]
fn check_script(script: &str) {
    check_longer(&format!(
        "<script>const tl = gsap.timeline({{ paused: true }});\n{script}\nwindow.__timelines.main = tl</script>"
    ));
}

#[test]
fn an_effect_that_leads_into_a_cut_stays_with_it() {
    for seconds in [2, 6] {
        let body = format!(
            r#"<section id=a data-start=0 data-duration=«4→{seconds}»></section>
<section id=b data-start=a data-duration=3></section>
<audio data-sfx=pop data-start=0.5></audio><audio data-sfx=whoosh data-start="a - 0.4"></audio>
<audio data-sfx=ding data-start="a + 1"></audio><audio data-sfx=riser data-start="b - 3.5"></audio>"#
        );
        check_all(&[("index.html", &film(&format!("«7→{}»", seconds + 3), &body))], &[lasting("a", seconds.into())]);
    }
}

#[test]
fn a_longer_scene_moves_what_follows_and_stretches_what_lies_across() {
    check_longer(
        r#"<div id=bg data-start=0 data-end=«15→17»></div>
<audio id=music src=30.wav data-start=0 data-duration="«15000→17000»ms"
  data-automation='{"lanes":[{"target":"volume","points":[{"t":1,"v":1},{"t": «11→13»,"v":0}]}]}'></audio>
<p class=caption data-start=1 data-duration=4>before<p class=caption data-start=6 data-duration=2>within
<p class=caption data-start=8 data-duration=«2→4»>to the end<p class=caption data-start="«10.5→12.5»s" data-duration=2></p>
<audio id=voice src=30.wav data-start=5 data-duration=5></audio>
<audio id=whoosh src=1.wav data-start=«9.6→11.6»></audio>
<audio id=click src=1.wav data-start="b - 4"></audio><audio id=next src=1.wav data-start="b + 1"></audio>
<div id=captions data-start=0 data-duration=«15→17»><b data-start=2 data-duration=1></b><b data-start=«11→13» data-duration=1></b></div>
<audio id=talk src=30.wav data-start=0 data-duration=«15→17»></audio> ⚠ plays on
<audio id=bed src=16.wav></audio> ⚠ runs out
<audio id=looped src=1.wav loop></audio>"#,
    );
}

#[test]
fn a_root_may_give_its_end_in_place_of_a_duration() {
    for (end, length) in [("«5→7»", 7.0), ("b", 7.0), ("b + 1.5", 8.5)] {
        let marked = format!(
            r#"<div data-composition-id=main data-end="{end}"><section id=a data-start=0 data-duration=«2→4»></section>
<section id=b data-start=a data-duration=3></section></div>"#
        );
        check_all(&[("index.html", &marked)], &[lasting("a", 4.0)]);
        let done = run(&[("index.html", &side(&marked, false))], &[lasting("a", 4.0)]).unwrap();
        assert_eq!(done.lengths["index.html"], length, "{end}");
    }
}

#[test]
fn a_rule_within_where_or_is_means_only_its_own_elements() {
    let body = r#"<style>:where(#a p), :is(#b p, #b i) { animation: up 1s calc(var(--at) * 2) }
:where(#outside) { animation: up 1s calc(var(--at) * 2) } /* ⚠ */</style><b id=outside></b>
<section id=a data-start=0 data-duration=«2→4»><p></p></section><section id=b data-start=a data-duration=3><p></p></section>"#;
    check("«5→7»", body, &[lasting("a", 4.0)]);
}

#[test]
fn crossfades_keep_their_overlap_and_references_stay() {
    let body = r#"<section id=a data-start=0 data-duration=«3→2»></section>
<section id=b-2 data-start="a - 1" data-duration=4></section>
<section id=c data-start=«5.5→4.5» data-duration=2></section><p data-start=b-2 data-duration=1></p>"#;
    check("«7.5→6.5»", body, &[lasting("a", 2.0)]);
    let html = side(&film("7.5", body), false);
    let error = run(&[("index.html", &html)], &[lasting("a", 0.9)]).unwrap_err();
    assert_eq!(error.message, "retime[0].duration is less than the 1 s by which b-2 overlaps a.");
}

#[test]
fn only_a_scene_ripples_unless_that_is_asked_for() {
    let body = |a: &str, b: &str, caption: &str, logo: &str| {
        format!(
            "<div id=a data-start=0 data-duration={a}></div><div id=b data-start=\"{b}\" data-duration=5></div>
<p id=words data-start=1 data-duration={caption}></p><img id=logo data-start=0 data-duration={logo}>"
        )
    };
    check("10", &body("5", "a", "«2→3»", "«10→4»"), &[lasting("words", 3.0), lasting("logo", 4.0)]);
    check("«10→11»", &body("«5→6»", "a", "«2→3»", "«10→11»"), &[item("words", None, Some(3.0), Some(true))]);
    check("10", &body("«5→6»", "«a→a - 1»", "2", "10"), &[item("a", None, Some(6.0), Some(false))]);
}

#[test]
fn a_scene_moves_with_all_that_is_in_it() {
    let body = r##"<section id=a data-start=«0→3» data-duration=2><p id=p data-start=«1→4» data-end=«2→5»></p></section>
<section id=b data-start=«2→0» data-duration=3><video src=9.wav data-start=«2.5→0.5»></video></section>
<script>window.__timelines.main = gsap.timeline().from("#p", { x: 9 }, «1→4»).to("video", { x: 9 }, «3→1»)</script>"##;
    check("5", body, &[item("a", Some(3.0), None, None), item("b", Some(0.0), None, None)]);
    let body = "<section id=a data-start=«1→4» data-duration=2></section><audio src=1.wav data-start=«1.5→4.5»></audio>
<div id=bg data-start=0 data-duration=«3→6»></div>";
    check("«3→6»", body, &[item("a", Some(4.0), None, None)]);
}

#[test]
fn a_trim_cuts_what_is_inside_and_hides_what_has_no_room() {
    let body = r#"<section«→ data-trimmed="2"» id=a data-start=«1→3» data-duration=«6→4»>
<video«→ data-trimmed="2"» src=30.wav data-start=«1→3» data-duration=«6→4» data-media-start=«1→5» data-playback-rate=2></video>
<p data-start=1 data-duration=1>⚠</p><p data-start=4 data-duration=1></p></section>
<audio«→ data-hidden=""» src=1.wav data-start=1.5></audio>⚠
<audio«→ data-media-start="1"» src=3.wav data-start=«2→3»></audio>
<section data-start=7 data-duration=1></section><script>play(a.dataset.start) // ⚠</script>"#;
    check("8", body, &[item("a", Some(3.0), Some(4.0), None)]);
    let body = r#"<section id=a data-start=0 data-duration=«6→3»></section><section data-start=«6→3» data-duration=1></section>
<audio«→ data-duration="1"» src=3.wav data-start=2></audio>
<p«→ data-hidden=""» data-start=4 data-duration=1>⚠</p>"#;
    check("«7→4»", body, &[lasting("a", 3.0)]);
}

#[test]
fn a_ripple_trim_closes_the_gap_and_can_be_taken_back() {
    let body = r##"<section id=a data-start=0 data-duration=2></section>
<section id=b data-trimmed=«0→1» data-start=2 data-duration=«4→3»><p data-start=«4→3» data-duration=1></p></section>
<section data-start=«6→5» data-duration=2></section>
<script>__timelines.main = gsap.timeline().from("p", { x: 9 }, «4→3»).from("#b", { x: 9 }, «2→1»)</script>"##;
    let trim = item("b", Some(3.0), Some(3.0), Some(true));
    check("«8→7»", body, std::slice::from_ref(&trim));
    let back = Retime { closes_gap: true, ..item("b", Some(1.0), Some(4.0), None) };
    check("8", &side(body, false), &[trim, back]);
}

#[test]
fn the_root_sets_the_length_and_what_ended_with_the_film_still_does() {
    let body = "<section data-start=0 data-duration=2></section><section data-start=2 data-duration=«3→6»></section>
<audio src=30.wav data-start=0 data-duration=«5→8»></audio><audio src=30.wav data-start=4 data-duration=1></audio>";
    check("«5→8»", body, &[lasting("main", 8.0)]);
    check("«5→8»", &side(body, false), &[item("film", None, Some(8.0), Some(false))]);
}

#[test]
fn a_change_reaches_the_files_around_and_inside() {
    let index = film(
        "«10→12»",
        r#"<div id=host data-composition-id=part data-composition-src="./parts/a.html" data-start=0 data-duration=«6→8»></div>
<div data-composition-id=end data-composition-src=end.html data-start=«6→8» data-duration=4></div>
<div data-composition-id=captions data-composition-src=captions.html data-start=0 data-duration=«10→12»></div>"#,
    );
    let end = r#"<div data-composition-id=end><audio src=1.wav data-start=«7→9» data-hf-media-start-basis=global></audio><b></b>
<script>document.querySelector("b").animate({ opacity: [0, 1] }, { delay: 6000 }) // ⚠</script></div>"#;
    let captions = "<div data-composition-id=captions><p data-start=1 data-duration=1></p><p data-start=«7→9» data-duration=1></p></div>";
    let part = |x: &str, y: &str, exit: &str| {
        format!(
            r##"<template><div data-composition-id=part data-duration=«6→8»><section id=x data-start=0 data-duration={x}></section>
<section id=y {y}></section>
<script>__timelines.part = gsap.timeline().to("#y", {{ opacity: 0 }}, {exit})</script></div></template>"##
        )
    };
    for (part, item) in [
        (part("«3→5»", "data-start=«3→5» data-duration=3", "«5.5→7.5»"), lasting("parts/a.html#x", 5.0)),
        (part("3", "data-start=3 data-duration=«3→5»", "«5.5→7.5»"), lasting("host", 8.0)),
    ] {
        let files = [("index.html", &*index), ("parts/a.html", &part), ("end.html", end), ("captions.html", captions)];
        check_all(&files, &[item]);
    }
}

#[test]
fn tweens_go_with_their_scene_and_exits_with_its_end() {
    check_script(
        r##"tl.from("#one", { y: 9 }, 0.2).to("#one", { opacity: 0, duration: 1 }, 4)
  .addLabel("scene:b", 5).from(".title", { y: 9 }, 5.1).to("#two", { scale: 2, duration: «5→7» }, 5)
  .to("#two", { opacity: 0, duration: 1 }, «8.8→10.8»).to("#two", { x: -99, duration: 0.5 }, "scene:b+=«4.5→6.5»")
  .from("#three span", { y: 9 }, «9.8→11.8»).to("#three", { x: 1 }, "<0.2").to("#three", { x: 2 }, ">")
  .addLabel("scene:c", «10→12»).from("#three", { y: 9 }, "scene:c+=1").call(beep, [], "«11→13»")
  .to("#bar", { scaleX: 1, duration: «15→17» }, 0).to(counter, { n: 9, duration: 2 }, «12→14»);
tl.to(state, { time: 15, duration: 15 }, 0); // ⚠
tl.to("#three", { x: 3 }, cues[2].at); // ⚠
tl.to("#three", { x: 3 }, Number(c.dataset.start) + 1);
const inner = gsap.timeline().to("#three", { x: 4 }, 11); tl.add(inner, «10→12»);
tl.add(gsap.timeline().to("#two", { opacity: 0 }, 4.5), 5); // ⚠
requestAnimationFrame(draw);"##,
    );
    check_script("requestAnimationFrame(draw); // ⚠\n// setTimeout(draw)");
}

#[test]
fn named_times_and_helpers_are_followed_to_their_numbers() {
    check_script(
        r##"const C = «10→12», B = 5, SHOWN = 11, T = { c: 10 };
tl.from("#three", { y: 9 }, C).to("#three", { y: 9 }, C + 1).from("#two", { y: 9 }, B).to("#two", { opacity: 0 }, B + «4.5→6.5»);
tl.to("#three", { x: SHOWN }, SHOWN«→ + 2»).to("#three", { x: 1 }, T.c«→ + 2»);
cards.forEach((card, i) => tl.from(card, { y: 9 }, «10.5→12.5» + i * 0.1));
cards.forEach((card, i) => tl.from(card, { y: 9 }, i * 5)); // ⚠
function rise(timeline, target, at) { timeline.from(target, { y: 9 }, at + 0.1) }
rise(tl, "#one", 0); rise(tl, "#three", «10→12»);
const play = (element, at, seconds) => element.animate([], { delay: at * 1000, duration: seconds * 1000 });
play($("#three"), «10.5→12.5», 1); for (const bar of $$("#bar")) play(bar, 0, «15→17»);
$$("#three").forEach((one, n) => { const at = «9.7→11.7» + n * 0.1; play(one, at, 1); play(one, at + 1, 1) });
document.getElementById("three").animate([], { delay: «10200→12200», duration: 300 });
{ const tl = gsap.timeline(); tl.to("#three", { x: 1 }, 12) }"##,
    );
}

#[test]
fn a_sequence_without_positions_gets_a_gap() {
    check_script(
        r##"tl.to("#one", { x: 1, duration: 5 }).from("#two", { x: 1, duration: 1 })
  .to("#two", { opacity: 0, duration: 1 }, "+=«3→5»").from("#three", { x: 1 });"##,
    );
    check_script(
        r##"tl.set("#two", { x: 1 }, 5).to("#two", { opacity: 1, duration: 2 }, 8).from("#three", { x: 1 }«→, "+=2"»);"##,
    );
}

#[test]
fn css_follows_where_it_is_on_the_films_clock_or_is_an_exit() {
    check_longer(
        r#"<style>/* #bar { animation: grow 15s } */
#three { animation: in 1s .5s both } #two { animation: in 1s, out .5s ease «4500→6500»ms }
#three::after { animation: in 1s «10.5→12.5»s } #line { animation: in 1s 5s }
@media screen { #bar { animation: grow «15→17»s linear } }
section { animation: out .5s 4.5s } /* ⚠ */
#three::before { animation-delay: var(--at) } /* ⚠ */
#two { animation: spin 5s infinite }
@keyframes in { from { opacity: 0 } } @keyframes out { to { opacity: 0 } }
</style><b style="animation: in 1s «11→13»s"></b>"#,
    );
}

#[test]
fn labels_are_the_scenes_of_a_film_without_clips() {
    let html = film(
        "«9→11»",
        "<audio src=1.wav data-start=«7→9»></audio><script src=om.js></script><script src=film.js></script>",
    );
    let script = r#"const tl = gsap.timeline(); window.__timelines = { any: tl };
tl.addLabel("scene:a", 0).addLabel("scene:b", 3).addLabel("scene:c", «6→8»).to(x, { y: 1 }, 3.5).to(x, { y: 2 }, «6.5→8.5»)"#;
    check_all(&[("index.html", &html), ("film.js", script)], &[lasting("scene:b", 5.0)]);
}

#[test]
fn what_cannot_be_known_is_refused() {
    let html = film(
        "9",
        "<b id=plain></b><video id=v src=x.wav data-start=0></video><p id=p data-start=4 data-duration=1></p>",
    );
    let looped = film("9", "<p id=p data-start=q></p><p id=q data-start=p></p>");
    for (html, item, message) in [
        (
            &html,
            lasting("plain", 1.0),
            "retime[0].id is \"plain\", and index.html has no clip with data-start, or scene label, of that name. It has v, p.",
        ),
        (&html, lasting("v", 1.0), "retime[0].duration depends on the length of v,"),
        (&html, lasting("p", 0.0), "retime[0].duration must be from"),
        (&html, item("p", Some(-1.0), None, None), "retime[0].start must be from"),
        (&html, item("p", None, None, None), "retime[0].duration is required"),
        (&html, item("film", Some(1.0), None, None), "retime[0].start cannot be set on film"),
        (&html, item("p", None, Some(3600.0), Some(true)), "retime[0].duration would make the film last 3608 s"),
        (&html, lasting("gone.html#p", 1.0), "retime[0].path names gone.html"),
        (&looped, lasting("p", 1.0), "retime[0].path has clips that start from each other's ends"),
    ] {
        let error = run(&[("index.html", html)], &[item]).unwrap_err();
        assert!(error.message.starts_with(message), "{}", error.message);
    }
    assert!(run(&[("index.html", &html)], &[item("v", None, Some(1.0), Some(false)), lasting("@3", 2.0)]).is_ok());
}

/// Scenes of these lengths in tenths of a second, each with a title, a caption, a sound and two tweens.
fn story(scenes: &[(u32, bool)], overlap: u32, is_odd: bool) -> String {
    let seconds = |tenths: u32| (f64::from(tenths) / 10.0).to_string();
    let (mut body, mut script, mut start, mut end) = (String::new(), String::new(), 0, 0);
    for (at, &(length, is_chained)) in scenes.iter().enumerate() {
        let own = match (is_chained && at > 0, overlap) {
            (true, 0) => format!("s{}", at - 1),
            (true, _) => format!("s{} - {}", at - 1, seconds(overlap)),
            _ => seconds(start),
        };
        end = start + length;
        let (soon, rest, exit) = (seconds(start + 7), seconds(length - 7), seconds(end - 5));
        body += &format!("<section id=s{at} data-start=\"{own}\" data-duration='{}'>好\n", seconds(length));
        body += &format!("<h1 data-start={soon} data-duration={rest}></h1></section>\n");
        body += &format!("<p data-start={soon} data-duration=0.5></p><audio src=0.4.wav data-start={soon}></audio>\n");
        script += &format!(".from('#s{at} h1', {{ y: 9 }}, {soon}).to('#s{at}', {{ opacity: 0 }}, {exit})\n");
        start = end - overlap;
    }
    let bed = format!("<audio loop src=9.wav data-start=0 data-duration={}></audio>", seconds(end));
    let html = film(&seconds(end), &format!("{body}{bed}<script>__timelines.main = gsap.timeline(){script}</script>"));
    let odd = || html.replace('\n', "\r\n").replace("data-", "DATA-").replace("section", "SECTION");
    if is_odd { format!("\u{feff}{}", odd()) } else { html }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_retimed_film_is_the_film_that_would_have_been_written(
        scenes in prop::collection::vec((20..60u32, any::<bool>()), 1..5),
        (chosen, length, overlap, is_odd) in (any::<prop::sample::Index>(), 20..60u32, 0..6u32, any::<bool>()),
    ) {
        let at = chosen.index(scenes.len());
        let mut changed = scenes.clone();
        changed[at].0 = length;
        let (before, after) = (story(&scenes, overlap, is_odd), story(&changed, overlap, is_odd));
        let to = |tenths: u32| lasting(&format!("s{at}"), f64::from(tenths) / 10.0);
        let done = run(&[("index.html", &before)], &[to(length)]).unwrap();
        prop_assert_eq!(done.texts.get("index.html").unwrap_or(&before), &after);
        prop_assert_eq!(done.findings, []);
        prop_assert!(run(&[("index.html", &before)], &[to(length), to(scenes[at].0)]).unwrap().texts.is_empty());
    }

    #[test]
    fn no_text_makes_it_panic(cut in any::<prop::sample::Index>(), noise in "[\"'<>/{};:,()=+ .5é\\\\-]{0,6}", start in 0..9u8, length in 1..9u8) {
        let style = "<style>#s0 > h1, p:not(.a)::after { animation: in 1s .5s, out calc(1s) 2s }</style>";
        let mut html = story(&[(30, false), (30, true)], 2, false) + style;
        html.insert_str(html.floor_char_boundary(cut.index(html.len())), &noise);
        let done = run(&[("index.html", &html)], &[item("s0", Some(start.into()), Some(length.into()), None)]);
        let lines = |text: &str| text.lines().count();
        prop_assert!(done.iter().flat_map(|done| done.texts.values()).all(|text| lines(text) == lines(&html)));
    }
}
