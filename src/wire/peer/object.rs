//! Another server's JSON, read a level at a time.
//!
//! Peers put what they like where they like, so a member of the wrong type is simply absent. No
//! number becomes a float.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, de::Error as _};

use crate::wire::json::{self, Raw, Scanner};

/// An object's members, in order, each still the text that was sent.
#[derive(Clone, Debug, Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, &'a str)>);

impl<'a> Object<'a> {
    /// Reads `json`, if it is one object.
    pub fn parse(json: &'a str) -> Option<Self> {
        let (object, length) = Self::parse_start(json)?;
        json.get(length..)?.trim().is_empty().then_some(object)
    }

    /// Reads the object that `text` starts with, and says how many bytes it takes.
    pub fn parse_start(text: &'a str) -> Option<(Self, usize)> {
        let (mut scanner, mut members) = (Scanner::new(text), Vec::new());
        scanner.members(&mut |key, value| {
            members.extend(json::unescape(key).map(|key| (key, value.get())));
        })?;
        Some((Self(members), scanner.position()))
    }

    /// The names of the members.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| &**key)
    }

    /// A member's JSON, unless it is absent or null.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.iter().find(|(name, json)| name == key && *json != "null").map(|&(_, json)| json)
    }

    /// A member that is a string, or the digits of one that is a number.
    pub fn text(&self, key: &str) -> Option<String> {
        scalar(self.raw(key)?)
    }

    /// The first of `keys` that has such a text.
    pub fn first_text(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| self.text(key))
    }

    /// Whether a member is `true`.
    pub fn is_true(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    /// A member that is an object.
    pub fn member(&self, key: &str) -> Option<Self> {
        Self::parse(self.raw(key)?)
    }

    /// The same, or an empty object, for walking down a path.
    pub fn at(&self, key: &str) -> Self {
        self.member(key).unwrap_or_default()
    }

    /// The objects in a member that is a list.
    pub fn objects(&self, key: &str) -> Vec<Self> {
        self.items(key).into_iter().filter_map(Self::parse).collect()
    }

    /// Whether a member is a list that holds the string `wanted`.
    pub fn lists(&self, key: &str, wanted: &str) -> bool {
        self.items(key).into_iter().any(|item| scalar(item).as_deref() == Some(wanted))
    }

    fn items(&self, key: &str) -> Vec<&'a str> {
        self.raw(key).and_then(items).unwrap_or_default()
    }
}

/// The JSON of each item, if `json` is a list.
pub fn items(json: &str) -> Option<Vec<&str>> {
    let items: Vec<Raw<'_>> = json::read(json).ok()?;
    Some(items.into_iter().map(Raw::get).collect())
}

fn scalar(json: &str) -> Option<String> {
    match json.bytes().next()? {
        b'"' => json::read(json).ok(),
        b'-' | b'0'..=b'9' => Some(json.to_owned()),
        _ => None,
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Object<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(Raw::deserialize(deserializer)?.get())
            .ok_or_else(|| D::Error::custom("expected an object"))
    }
}
