//! A serde serializer for our own types, which writes what `serde_json` would.
//!
//! It passes a [`super::Raw`] through, and refuses floats.

use core::fmt;

use serde::{
    Serialize,
    ser::{self, Impossible},
};

use super::{RAW, string::add_quoted};

type Outcome<T = ()> = Result<T, fmt::Error>;

/// Appends JSON to a buffer.
pub struct Writer<'a> {
    bytes: &'a mut Vec<u8>,
    /// The next string is JSON already.
    raw: bool,
}

impl<'a> Writer<'a> {
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, raw: false }
    }

    fn verbatim(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    fn key(&mut self, name: &str) {
        add_quoted(self.bytes, name.as_bytes());
        self.bytes.push(b':');
    }

    fn integer(&mut self, number: impl itoa::Integer) -> Outcome {
        self.verbatim(itoa::Buffer::new().format(number));
        Ok(())
    }

    fn open<'w>(&'w mut self, opening: u8, closing: &'static str) -> Outcome<Members<'w, 'a>> {
        self.bytes.push(opening);
        Ok(Members { writer: self, closing, is_empty: true })
    }
}

/// An array or an object that is being written.
pub struct Members<'w, 'a> {
    writer: &'w mut Writer<'a>,
    closing: &'static str,
    is_empty: bool,
}

impl Members<'_, '_> {
    fn next(&mut self, name: Option<&str>) {
        if !core::mem::take(&mut self.is_empty) {
            self.writer.bytes.push(b',');
        }
        if let Some(name) = name {
            self.writer.key(name);
        }
    }
}

macro_rules! members {
    ($($kind:ident :: $method:ident($($name:ident)?);)*) => {$(
        impl ser::$kind for Members<'_, '_> {
            type Ok = ();
            type Error = fmt::Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Outcome {
                self.next(None$(.or(Some($name)))?);
                value.serialize(&mut *self.writer)
            }

            fn end(self) -> Outcome {
                self.writer.verbatim(self.closing);
                Ok(())
            }
        }
    )*};
}
members! {
    SerializeSeq::serialize_element();
    SerializeTuple::serialize_element();
    SerializeStruct::serialize_field(name);
    SerializeStructVariant::serialize_field(name);
}

impl ser::SerializeMap for Members<'_, '_> {
    type Ok = ();
    type Error = fmt::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
        self.next(None);
        key.serialize(&mut *self.writer)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        self.writer.bytes.push(b':');
        value.serialize(&mut *self.writer)
    }

    fn end(self) -> Outcome {
        ser::SerializeSeq::end(self)
    }
}

macro_rules! integers {
    ($($method:ident($narrow:ty => $wide:ty))*) => {$(
        fn $method(self, number: $narrow) -> Outcome {
            self.integer(<$wide>::from(number))
        }
    )*};
}

/// None of our types has these. For floats that is the point.
macro_rules! refused {
    ($($method:ident($($argument:ty),*) -> $made:ty;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Outcome<$made> {
            Err(fmt::Error)
        }
    )*};
}

type Name = &'static str;

impl<'w, 'a> ser::Serializer for &'w mut Writer<'a> {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Members<'w, 'a>;
    type SerializeTuple = Members<'w, 'a>;
    type SerializeMap = Members<'w, 'a>;
    type SerializeStruct = Members<'w, 'a>;
    type SerializeStructVariant = Members<'w, 'a>;
    type SerializeTupleStruct = Impossible<(), fmt::Error>;
    type SerializeTupleVariant = Impossible<(), fmt::Error>;

    integers! {
        serialize_i8(i8 => i64) serialize_i16(i16 => i64) serialize_i32(i32 => i64) serialize_i64(i64 => i64)
        serialize_u8(u8 => u64) serialize_u16(u16 => u64) serialize_u32(u32 => u64) serialize_u64(u64 => u64)
    }

    refused! {
        serialize_f32(f32) -> ();
        serialize_f64(f64) -> ();
        serialize_char(char) -> ();
        serialize_bytes(&[u8]) -> ();
        serialize_tuple_struct(Name, usize) -> Self::SerializeTupleStruct;
        serialize_tuple_variant(Name, u32, Name, usize) -> Self::SerializeTupleVariant;
    }

    fn serialize_bool(self, value: bool) -> Outcome {
        self.verbatim(if value { "true" } else { "false" });
        Ok(())
    }

    fn serialize_str(self, text: &str) -> Outcome {
        if core::mem::take(&mut self.raw) {
            self.verbatim(text);
        } else {
            add_quoted(self.bytes, text.as_bytes());
        }
        Ok(())
    }

    fn serialize_unit(self) -> Outcome {
        self.verbatim("null");
        Ok(())
    }

    fn serialize_none(self) -> Outcome {
        self.serialize_unit()
    }

    fn serialize_unit_struct(self, _: Name) -> Outcome {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Outcome {
        self.raw = name == RAW;
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Outcome {
        add_quoted(self.bytes, variant.as_bytes());
        Ok(())
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Outcome {
        let mut object = self.open(b'{', "}")?;
        ser::SerializeStruct::serialize_field(&mut object, variant, value)?;
        ser::SerializeStruct::end(object)
    }

    fn serialize_seq(self, _: Option<usize>) -> Outcome<Members<'w, 'a>> {
        self.open(b'[', "]")
    }

    fn serialize_tuple(self, _: usize) -> Outcome<Members<'w, 'a>> {
        self.open(b'[', "]")
    }

    fn serialize_map(self, _: Option<usize>) -> Outcome<Members<'w, 'a>> {
        self.open(b'{', "}")
    }

    fn serialize_struct(self, _: Name, _: usize) -> Outcome<Members<'w, 'a>> {
        self.open(b'{', "}")
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Outcome<Members<'w, 'a>> {
        self.bytes.push(b'{');
        self.key(variant);
        self.open(b'{', "}}")
    }
}
