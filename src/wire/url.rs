//! The parts of an http or https URL. The `url` crate would add a fifth to the bundle, and the
//! runtime parses whatever is fetched, so this only has to split.

/// An absolute URL, split. Nothing is decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Url<'a> {
    /// Scheme, host and port, as written.
    pub origin: &'a str,
    /// From the first slash; `/` if there is none.
    pub path: &'a str,
    /// What follows the `?`.
    pub query: &'a str,
}

impl<'a> Url<'a> {
    /// Splits `text`, unless it is not http or https, or has a user name or a stray character in
    /// its host, where parsers disagree.
    pub fn parse(text: &'a str) -> Option<Self> {
        let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"))?;
        let in_host = |byte: &u8| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_' | b':' | b'[' | b']')
        };
        let host_length = rest.bytes().take_while(in_host).count();
        let (origin, rest) = text.split_at_checked(text.len() - rest.len() + host_length)?;
        let (path, query) = cut_at(cut_at(rest, b'#').0, b'?');
        let path = if path.is_empty() { "/" } else { path };
        (host_length > 0 && path.starts_with('/')).then_some(Self { origin, path, query })
    }

    /// Whether the scheme is https.
    pub fn is_https(self) -> bool {
        self.origin.starts_with("https:")
    }

    /// Host and port, without the scheme's default port.
    pub fn authority(self) -> &'a str {
        let authority = self.origin.split_once("://").map_or(self.origin, |(_, rest)| rest);
        authority.strip_suffix(if self.is_https() { ":443" } else { ":80" }).unwrap_or(authority)
    }

    /// The host alone; an IPv6 address keeps its brackets.
    pub fn host(self) -> &'a str {
        match self.authority().rsplit_once(':') {
            Some((host, port)) if !port.contains(']') => host,
            _ => self.authority(),
        }
    }

    /// Whether the host can only be the machine that dials it.
    pub fn is_loopback(self) -> bool {
        let host = self.host();
        let numeric = host.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        matches!(host, "localhost" | "[::1]") || (numeric && host.starts_with("127."))
    }

    /// Whether the host is an address to listen on, which nobody can dial.
    pub fn is_bind_address(self) -> bool {
        matches!(self.host(), "0.0.0.0" | "[::]")
    }

    /// Whether both have the same scheme, host and port.
    pub fn has_origin_of(self, other: Url<'_>) -> bool {
        self.is_https() == other.is_https()
            && self.authority().eq_ignore_ascii_case(other.authority())
    }
}

/// What stands before the first `mark`, and what after. `split_once` is slow to start in Wasm.
fn cut_at(text: &str, mark: u8) -> (&str, &str) {
    let length = text.bytes().take_while(|&byte| byte != mark).count();
    (text.get(..length).unwrap_or(text), text.get(length + 1..).unwrap_or_default())
}
