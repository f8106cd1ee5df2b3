//! A serde deserializer over the [`Scanner`].
//!
//! `serde_json` compiles its parser again for each type, with a float parser and printer for its
//! errors. This has no way to make a float, and `#[inline(never)]` keeps it to one small copy.

use std::{borrow::Cow, fmt};

use serde::de::{self, DeserializeSeed, Expected, IntoDeserializer, Unexpected, Visitor};

use super::{RAW, scanner::Scanner, string::unescape};

/// Why JSON does not fit a type. It need not say what is wrong with the syntax.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
#[expect(clippy::box_collection, reason = "one word keeps every `Result` of the reader small")]
pub struct Misfit(Box<String>);

type Outcome<T> = Result<T, Misfit>;

const NOT_JSON: &str = "it is not JSON";

#[cold]
#[inline(never)]
fn misfit(reason: &str) -> Misfit {
    Misfit(Box::new(reason.to_owned()))
}

impl de::Error for Misfit {
    fn custom<T: fmt::Display>(message: T) -> Self {
        misfit(&message.to_string())
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        misfit(&format!("expected {expected}"))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }
}

impl<'de> Scanner<'de> {
    #[inline(never)]
    fn text(&mut self) -> Outcome<Cow<'de, str>> {
        let inside = self.string().ok_or_else(|| misfit("expected a string"))?;
        if !self.escaped {
            return Ok(inside.into());
        }
        unescape(inside).ok_or_else(|| misfit("a string is not valid Unicode"))
    }

    #[inline(never)]
    fn raw(&mut self) -> Outcome<&'de str> {
        Ok(self.value().ok_or_else(|| misfit(NOT_JSON))?.get())
    }

    #[inline(never)]
    fn integer(&mut self) -> Outcome<i64> {
        self.raw()?.parse().map_err(|_| misfit("expected a whole number"))
    }

    #[inline(never)]
    fn object(&mut self) -> Outcome<Entries<'_, 'de>> {
        let more = self.open(b'{', b'}').ok_or_else(|| misfit("expected an object"))?;
        Ok(Entries { scanner: self, more })
    }

    #[inline(never)]
    fn array(&mut self) -> Outcome<Entries<'_, 'de>> {
        let more = self.open(b'[', b']').ok_or_else(|| misfit("expected a list"))?;
        Ok(Entries { scanner: self, more })
    }
}

macro_rules! same_as {
    ($target:ident: $($method:ident($($ignored:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $ignored,)* visitor: V) -> Outcome<V::Value> {
            self.$target(visitor)
        }
    )*};
}

type Name = &'static str;

impl<'de> de::Deserializer<'de> for &mut Scanner<'de> {
    type Error = Misfit;

    /// Each of our types says what it expects.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        Err(de::Error::invalid_type(Unexpected::Unit, &visitor))
    }

    serde::forward_to_deserialize_any!(f32 f64 char bytes byte_buf unit unit_struct);
    same_as!(deserialize_i64: deserialize_i8() deserialize_i16() deserialize_i32()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64());
    same_as!(deserialize_str: deserialize_string() deserialize_identifier());
    same_as!(deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(Name, usize));
    same_as!(deserialize_map: deserialize_struct(Name, &[Name]));

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_bool(self.raw()?.parse().map_err(de::Error::custom)?)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_i64(self.integer()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_str(&self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if self.peek() != Some(b'n') {
            return visitor.visit_some(self);
        }
        self.raw()?;
        visitor.visit_none()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: Name,
        visitor: V,
    ) -> Outcome<V::Value> {
        match name {
            RAW => visitor.visit_borrowed_str(self.raw()?),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let mut items = self.array()?;
        let value = visitor.visit_seq(&mut items)?;
        items.require_end().map(|()| value)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_map(&mut self.object()?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: Name,
        _: &[Name],
        visitor: V,
    ) -> Outcome<V::Value> {
        // A variant with no content is its name alone.
        let mut variant = match self.peek() {
            Some(b'"') => Entries { scanner: self, more: false },
            _ => self.object()?,
        };
        let value = visitor.visit_enum(&mut variant)?;
        variant.require_end().map(|()| value)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        self.raw()?;
        visitor.visit_unit()
    }
}

/// An object or an array that is being read.
struct Entries<'s, 'de> {
    scanner: &'s mut Scanner<'de>,
    more: bool,
}

impl<'de> Entries<'_, 'de> {
    #[inline(never)]
    fn key(&mut self) -> Outcome<Option<Cow<'de, str>>> {
        if !self.more {
            return Ok(None);
        }
        let key = self.scanner.text()?;
        self.scanner.mark(b':').ok_or_else(|| misfit(NOT_JSON))?;
        Ok(Some(key))
    }

    #[inline(never)]
    fn go_on(&mut self, closing: u8) -> Outcome<()> {
        self.more = self.scanner.go_on(closing).ok_or_else(|| misfit(NOT_JSON))?;
        Ok(())
    }

    fn require_end(&self) -> Outcome<()> {
        if self.more { Err(misfit("expected fewer items")) } else { Ok(()) }
    }
}

impl<'de> de::SeqAccess<'de> for Entries<'_, 'de> {
    type Error = Misfit;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        if !self.more {
            return Ok(None);
        }
        let item = seed.deserialize(&mut *self.scanner)?;
        self.go_on(b']').map(|()| Some(item))
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_, 'de> {
    type Error = Misfit;

    #[inline(never)]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        self.key()?.map(|key| seed.deserialize((*key).into_deserializer())).transpose()
    }

    #[inline(never)]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        let value = seed.deserialize(&mut *self.scanner)?;
        self.go_on(b'}').map(|()| value)
    }
}

impl<'de> de::EnumAccess<'de> for &mut Entries<'_, 'de> {
    type Error = Misfit;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Outcome<(S::Value, Self)> {
        let name = self.key()?.map_or_else(|| self.scanner.text(), Ok)?;
        Ok((seed.deserialize((*name).into_deserializer())?, self))
    }
}

impl<'de> de::VariantAccess<'de> for &mut Entries<'_, 'de> {
    type Error = Misfit;

    fn unit_variant(self) -> Outcome<()> {
        self.require_end()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Outcome<S::Value> {
        de::MapAccess::next_value_seed(self, seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Outcome<V::Value> {
        let value = de::Deserializer::deserialize_seq(&mut *self.scanner, visitor)?;
        self.go_on(b'}').map(|()| value)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[Name], visitor: V) -> Outcome<V::Value> {
        let value = visitor.visit_map(&mut self.scanner.object()?)?;
        self.go_on(b'}').map(|()| value)
    }
}
