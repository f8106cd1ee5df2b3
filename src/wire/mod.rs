//! Formats, and nothing else: bytes to the domain's types and back. No I/O, no policy.

pub mod a2a;
pub mod audit;
pub mod dates;
pub mod field;
pub mod frankfurter;
pub mod history;
pub mod json;
pub mod jsonrpc;
pub mod mcp;
pub mod multipart;
pub mod peer;
pub mod query;
pub mod requests;
pub mod run;
pub mod sentence;
pub mod upstream;
pub mod url;
