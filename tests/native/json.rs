//! Our JSON writer against `serde_json`.

use std::collections::BTreeMap;

use fxwitness::wire::json;
use proptest::prelude::*;
use serde::Serialize;
use serde_json::{Value, value::RawValue};

use crate::arithmetic::seeded;

#[derive(Serialize)]
enum Shape {
    Unit,
    Newtype(Option<i64>),
    Struct { text: String, raw: Box<RawValue>, pair: (bool, ()) },
}

proptest! {
    #![proptest_config(seeded(3_000))]

    #[test]
    fn it_writes_what_serde_json_would(text in "[a\"\\\\\\x00-\\x21é€😀\\x7f]{0,40}|[ab ]{600,700}\"", number: Option<i64>) {
        let raw = RawValue::from_string(r#"{"a":[1,"\n"]}"#.into()).unwrap();
        let shapes = vec![Shape::Unit, Shape::Newtype(number), Shape::Struct { text: text.clone(), raw, pair: (true, ()) }];
        let value = BTreeMap::from([(text, shapes), ("none".into(), vec![])]);
        let ours: Value = serde_json::from_str(&json::write(&value)).unwrap();
        prop_assert_eq!(ours, serde_json::to_value(&value).unwrap());
    }
}
