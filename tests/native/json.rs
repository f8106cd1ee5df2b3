//! Our JSON reader and writer against `serde_json`.

use std::collections::BTreeMap;

use fxwitness::{
    domain::{Finding, Horizon, Tolerance, when::parse_instant},
    wire::{
        history,
        json::{self, Raw},
        requests::ClaimFields,
    },
};
use proptest::prelude::*;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::Value;

use crate::arithmetic::seeded;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Unit,
    Newtype(Option<i64>),
    Struct { text: String, pair: (bool, u32) },
}

const TEXT: &str = "[a\"\\\\\\x00-\\x21é€😀\\x7f]{0,40}|[ab ]{600,700}\"";
const SAMPLE: &str =
    r#" {"a":[1,-0.5e+3,0,true,false,null,[],{}], "b\n\u00e9" : {"c":"a longer \"text\", é\/"}} "#;

proptest! {
    #![proptest_config(seeded(5_000))]

    #[test]
    fn each_reads_what_the_other_writes(text in TEXT, number: Option<i64>, pair: (bool, u32)) {
        let shapes = vec![Shape::Unit, Shape::Newtype(number), Shape::Struct { text: text.clone(), pair }];
        let value = BTreeMap::from([(text, shapes), ("none".into(), vec![])]);
        let ours: Value = serde_json::from_str(&json::write(&value)).unwrap();
        prop_assert_eq!(ours, serde_json::to_value(&value).unwrap());
        let theirs = serde_json::to_string_pretty(&value).unwrap();
        prop_assert_eq!(json::read(&theirs), Ok(value));
    }

    #[test]
    fn both_accept_the_same_syntax(
        edits in prop::collection::vec((0..SAMPLE.len(), "[\\]\\[{}\",:\\\\0-9eE.+ \\t\\x0b\\x00utné-]{0,2}", 0..3_usize), 0..3),
    ) {
        let mut characters: Vec<char> = SAMPLE.chars().collect();
        for (at, insert, cut) in edits {
            characters.splice(at.min(characters.len())..(at + cut).min(characters.len()), insert.chars());
        }
        let text = String::from_iter(characters);
        let valid = serde_json::from_str::<IgnoredAny>(&text).is_ok();
        prop_assert_eq!(Raw::parse(&text).map(Raw::get), valid.then(|| text.trim()));
        let as_map = serde_json::from_str::<BTreeMap<String, IgnoredAny>>(&text).ok();
        prop_assert_eq!(json::read(&text).ok(), as_map);
    }

    #[test]
    fn both_read_escapes_alike(inside in r#"(\\u(d83d|DE00|00e9|0000|d8|\+0e9)|\\["\\/bfnrtx]|[aé]){0,6}"#) {
        let text = format!("\"{inside}\"");
        prop_assert_eq!(json::read::<String>(&text).ok(), serde_json::from_str(&text).ok());
    }
}

#[test]
fn raw_json_passes_through_as_written() {
    let raw: Vec<Raw<'_>> = json::read(r#"[ 1.10, {"a" : "\n"} ]"#).unwrap();
    assert_eq!(json::write(&raw), r#"[1.10,{"a" : "\n"}]"#);
}

#[test]
fn a_refusal_says_what_and_where() {
    let refusal = |text| json::read::<Shape>(text).unwrap_err().into_message();
    assert_eq!(
        refusal(r#"{"Newtype":1.5}"#),
        "cannot read the JSON: expected a whole number, at byte 14"
    );
    assert_eq!(
        refusal(r#"{"Newtype":1,}"#),
        "cannot read the JSON: key must be a string at line 1 column 14"
    );
    for wrong in [r#"{"Struct":{"text":"","pair":[true,1,2]}}"#, r#""Newtype""#, r#""Unit" 1"#] {
        assert!(json::read::<Shape>(wrong).is_err(), "{wrong}");
    }
    assert_eq!(Raw::parse(&"[".repeat(1 << 20)), None);
}

#[test]
fn the_templates_write_what_serde_would() {
    let (history, horizon) =
        (history::seed(), Horizon::at(parse_instant("2026-11-23T18:00:00Z").unwrap()));
    let mut findings = Vec::new();
    for claimed in ["109.39", "109.90", "157.11", "123.45", "0"] {
        let claim = format!(
            r#"{{"amount":100,"source_currency":"EUR","target_currency":"USD","converted_amount":{claimed}}}"#
        );
        let claim = json::object::<ClaimFields<'_>>(&claim).unwrap().read().unwrap();
        let plain = claim.verify(&history, horizon, Tolerance::DEFAULT).unwrap();
        let mut laden = plain.clone();
        laden.receipt = Some("a.b.c".into());
        laden.reference.stale = true;
        laden.reference.warnings = vec!["\"one\"".into(), "two\n".into()];
        findings.push(plain.finding);
        for verification in [plain, laden] {
            let mut ours = Vec::new();
            json::append_verification(&mut ours, &verification);
            assert_eq!(String::from_utf8(ours), Ok(serde_json::to_string(&verification).unwrap()));
        }
    }
    assert!(findings.contains(&Finding::WrongDate) && findings.contains(&Finding::WrongCurrency));
}
