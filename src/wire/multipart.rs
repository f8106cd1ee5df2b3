//! The file in a `multipart/form-data` body.

use core::ops::Range;

use crate::domain::{Error, Result};

/// RFC 2046's longest boundary, with the dashes before it.
const MAX_BOUNDARY: usize = 72;

/// Where the content of a form's one part stands.
pub fn only_part(body: &[u8]) -> Result<Range<usize>> {
    let part = || {
        let boundary = body.get(..find(body, b"\r\n").filter(|&end| end <= MAX_BOUNDARY)?)?;
        let start = find(body, b"\r\n\r\n")? + 4;
        let closer = [b"\r\n", boundary].concat();
        let end = start + find(body.get(start..)?, &closer)?;
        body.get(end + closer.len()..)?.starts_with(b"--").then_some(start..end)
    };
    part().ok_or_else(|| {
        Error::invalid("a form must hold one file and nothing else: options go in the URL")
    })
}

fn find(bytes: &[u8], pattern: &[u8]) -> Option<usize> {
    bytes.windows(pattern.len()).position(|window| window == pattern)
}
