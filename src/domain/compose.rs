//! Putting text together without `core::fmt`, for what every answer holds.
//!
//! In Wasm a copy of unknown length is a call into the runtime, and so is slower than the
//! arithmetic. These pieces are copied at a length that the compiler knows.

/// Adds each [`Piece`] to a `&mut Vec<u8>`.
macro_rules! compose {
    ($text:expr; $($piece:expr),+ $(,)?) => {{
        use $crate::domain::compose::Piece as _;
        $($piece.add_to($text);)+
    }};
}
pub(crate) use compose;

/// Something written in ASCII that JSON need not escape, or a literal.
pub trait Piece {
    /// Writes it at the end of `text`.
    fn add_to(&self, text: &mut Vec<u8>);
}

impl<const LENGTH: usize> Piece for [u8; LENGTH] {
    #[inline(always)]
    fn add_to(&self, text: &mut Vec<u8>) {
        // `extend_from_slice` would forget the length.
        text.extend(*self);
    }
}

impl Piece for bool {
    fn add_to(&self, text: &mut Vec<u8>) {
        if *self { b"true".add_to(text) } else { b"false".add_to(text) }
    }
}

/// Implements [`Piece`], `Display` and `Serialize` for types whose `ascii` gives an array of bytes.
macro_rules! written_as_ascii {
    ($($name:ident),*) => {$(
        impl $crate::domain::compose::Piece for $name {
            fn add_to(&self, text: &mut Vec<u8>) {
                self.ascii().add_to(text);
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                Self::from_utf8(value.ascii().into()).unwrap_or_default()
            }
        }

        impl core::fmt::Display for $name {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                formatter.write_str(str::from_utf8(&self.ascii()).unwrap_or_default())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(str::from_utf8(&self.ascii()).unwrap_or_default())
            }
        }
    )*};
}
pub(super) use written_as_ascii;
