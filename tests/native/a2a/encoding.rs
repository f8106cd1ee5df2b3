//! The parts of a reply that are written without serde.

use fxwitness::{
    domain::uuid::Uuid,
    wire::a2a::{Version, encode::Encoder},
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::arithmetic::seeded;

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn an_id_is_the_version_4_uuid_of_its_bytes(bytes: [u8; 16]) {
        let mut marked = bytes;
        marked[6] = marked[6] & 0x0f | 0x40;
        marked[8] = marked[8] & 0x3f | 0x80;
        let mut expected = format!("{:032x}", u128::from_be_bytes(marked));
        for at in [8, 13, 18, 23] {
            expected.insert(at, '-');
        }
        prop_assert_eq!(Uuid(bytes).to_string(), expected);
    }

    #[test]
    fn a_message_carries_any_text_and_context(context in "(?s).{0,40}", text in "(?s).{0,80}") {
        let id = Uuid([7; 16]);
        let result = |version| {
            let reply = Encoder { id: None, version }.message(id, &context, text.as_bytes());
            serde_json::from_slice::<Value>(&reply).unwrap()["result"].take()
        };
        prop_assert_eq!(result(Version::V1), json!({"message": {
            "messageId": id.to_string(), "contextId": context,
            "role": "ROLE_AGENT", "parts": [{"text": text}],
        }}));
        prop_assert_eq!(result(Version::V03), json!({
            "kind": "message", "messageId": id.to_string(), "contextId": context,
            "role": "agent", "parts": [{"kind": "text", "text": text}],
        }));
    }
}
