use super::*;
use proptest::prelude::*;
use serde_json::json;

const OWN: Size = Size { width: 320, height: 180 };

fn planned(rows: impl AsRef<[u8]>, sizes: &[&str], names: &str) -> Result<Items> {
    let declared = json!([
        { "id": "firstName", "type": "string", "label": "Given name" },
        { "id": "price", "type": "number", "min": 0 },
        { "id": "tint", "type": "color" },
        { "id": "isNew", "type": "boolean" },
        { "id": "logo", "type": "image" },
    ]);
    let sizes: Vec<Size> = sizes.iter().map(|text| text.parse().unwrap()).collect();
    let wish = Wish { rows: Some(rows.as_ref()), sizes: &sizes, names };
    items(&wish, declared.as_array().unwrap(), OWN, &|path| path == "logo.png")
}

/// Each row's values, or why it is refused.
fn values(rows: impl AsRef<[u8]>) -> Value {
    let outcome = |item: Item| item.refusal.map_or(item.variables.into(), |error| Value::from(error.message));
    planned(rows, &[], "{row}.mp4").unwrap().items.into_iter().map(outcome).collect()
}

fn names(rows: &str, sizes: &[&str], pattern: &str) -> Vec<String> {
    let outcome = |item: Item| item.refusal.map_or(item.name, |error| error.message);
    planned(rows, sizes, pattern).unwrap().items.into_iter().map(outcome).collect()
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let clean = "firstName,price\n\"Lovelace, Ada\",1200.5\n\"李\n雷\",3\n";
    let wide: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("People of 2026,\n,\n{clean},\n\n"),
        "sep=;\nFIRST NAME;Price;\nLovelace, Ada;1.200,5;\n;;\n\"李\n雷\";3;".into(),
        "price\t Given name \n1 200,5\tLovelace, Ada\nprice\tGiven name\n3\t\"李\n雷\"".into(),
        "first_name,note,price\n\"Lovelace, Ada\",a;b;c;d,\"1,200.50\"\n\"李\n雷\",,3".into(),
        r#"[{"firstName": "Lovelace, Ada", "price": 1200.5, "tint": null}, {"price": "3", "firstName": "李\n雷"}]"#
            .into(),
        r#"{"rows": [{"firstName": "Lovelace, Ada", "price": 1200.5}, {"firstName": "李\n雷", "price": 3.0}]}"#.into(),
    ];
    let wanted = json!([{ "firstName": "Lovelace, Ada", "price": 1200.5 }, { "firstName": "李\n雷", "price": 3.0 }]);
    for bytes in saved.map(String::into_bytes).into_iter().chain([wide]) {
        assert_eq!(values(&bytes), wanted, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_number_that_can_be_read_in_two_ways_is_refused() {
    let price = |separator: char, text: &str| values(format!("price{separator}x\n\"{text}\"{separator}"))[0].clone();
    let read = [(',', "1,234", 1234.0), (',', "1.234", 1.234), (';', "1.234.567", 1234567.0), (';', "0,125", 0.125)];
    for (separator, text, number) in read {
        assert_eq!(price(separator, text), json!({ "price": number }), "{text}");
    }
    for (text, cause) in [("1.234", "thousands or decimals"), ("1,234", "thousands"), ("1,2,3", "cannot be")] {
        assert!(price(';', text).as_str().unwrap().contains(cause), "{text}");
    }
}

#[test]
fn a_bad_row_is_refused_alone() {
    let rows =
        "firstName,price,tint,isNew,logo\n,1,f00,Yes,logo.png\na,2\nb,\nc,-1\nd,1,reddish\ne,1,,,x.png\nf,g,1,,,x";
    let found = values(rows);
    assert_eq!(found[0], json!({ "firstName": "", "price": 1.0, "tint": "#f00", "isNew": true, "logo": "logo.png" }));
    assert_eq!(found[1], json!({ "firstName": "a", "price": 2.0 }));
    for (row, cause) in (2..).zip(["be \"\"", "min 0", "reddish", "x.png", "\"x\" is under no heading"]) {
        assert!(found[row].as_str().unwrap().contains(cause), "{}", found[row]);
    }
}

#[test]
fn what_is_wrong_with_every_row_is_an_error() {
    let many = format!("price\n{}", "1\n".repeat(MAX_VIDEOS + 1));
    for (rows, pattern, cause) in [
        (&b"nmae\nAda"[..], "{row}.mp4", "the columns are \"nmae\""),
        (b"price\n", "{row}.mp4", "none under the header"),
        (b"", "{row}.mp4", "none under the header"),
        (b"price,Price\n1,2", "{row}.mp4", "two columns"),
        (b"firstName\nAda\n\"Bob\nCy", "{row}.mp4", "row 2 opens a quote"),
        (b"firstName\nJos\xe9", "{row}.mp4", "not UTF-8"),
        (b"[{\"price\": 1},]", "{row}.mp4", "not valid JSON"),
        (b"price\n1\n2", "{size}.mp4", "all would be saved as"),
        (b"price\n1", "{team}.mp4", "{team}"),
        (b"price\n1", "{row}/../x.mp4", "begin with a dot"),
        (many.as_bytes(), "{row}.mp4", "at most 100000"),
    ] {
        let message = planned(rows, &[], pattern).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(planned(&many[..many.len() - 2], &[], "{row}.mp4").unwrap().items.len(), MAX_VIDEOS);
}

#[test]
fn names_have_cells_rows_and_sizes() {
    let rows = "firstName,Team,size,email\n../../etc/passwd,A/B,XL,x\n-rf {row},..x,S,y";
    assert_eq!(names(rows, &[], "{team}/{first name}.mp4"), ["A B/etc passwd.mp4", "x/rf {row}.mp4"]);
    assert_eq!(names(rows, &["4x2", "2x4"], "{size}.mp4"), ["XL-4x2.mp4", "XL-2x4.mp4", "S-4x2.mp4", "S-2x4.mp4"]);
    assert_eq!(names("price\n1", &["4x2", "2x4"], "{size}/{row}.mp4"), ["4x2/1.mp4", "2x4/1.mp4"]);
    assert!(planned(rows, &[], "{team}.mp4").unwrap().notices[0].ends_with("\"email\", \"size\"."));
    let same = names("firstName\nRené\nRENE\u{301}\nRene\n..", &[], "{firstName}.mp4");
    assert_eq!([&same[0], &same[2]], ["René.mp4", "Rene.mp4"]);
    assert!(same[1].contains("is the name of row 1") && same[3].contains("nothing to name"), "{same:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_cells_stay_text_and_give_distinct_plain_names(cells in prop::collection::vec("[aAé./\\\\\0\n,;\"{} -]{0,6}|\\PC{1,200}", 1..8)) {
        let quoted: String = cells.iter().map(|cell| format!("1,\"{}\"\n", cell.replace('"', "\"\""))).collect();
        let items = planned(format!("price,firstName\n{quoted}"), &[], "{firstName}/{firstName}.mp4").unwrap().items;
        prop_assert!(items.iter().map(|item| item.variables["firstName"].as_str().unwrap()).eq(cells.iter().map(|cell| cell.trim())));
        let mut seen = std::collections::HashSet::new();
        for Item { name, .. } in items.iter().filter(|item| item.refusal.is_none()) {
            let parts: Vec<&str> = name.split('/').collect();
            prop_assert!(parts.len() == 2 && seen.insert(name.to_lowercase()), "{name}");
            prop_assert!(parts.iter().all(|part| part.len() < 255 && !part.starts_with(['.', '-']) && !part.contains(['\\', '\0', '\n'])));
        }
    }
}
