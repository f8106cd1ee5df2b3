//! `POST /api/audit`.

use super::http::{Body, JSON, Request, Response};
use crate::{
    domain::{Result, limits},
    wire::{
        audit::{Format, Options},
        multipart,
    },
};

pub async fn serve(request: Request<'_>) -> Result<Response> {
    let options = Options::from_query(&request.query())?;
    let body = Body::from_pieces(request.caller.audit(file(request), &options).await?);
    Ok(match options.format {
        Format::Json => Response::new(JSON, body),
        Format::Csv => Response::new("text/csv; charset=utf-8", body)
            .header("content-disposition", r#"attachment; filename="audit.csv""#),
    })
}

/// The body, or the file in it if it is a form, as `curl -F` and browsers send.
async fn file(request: Request<'_>) -> Result<Vec<u8>> {
    let mut body = request.body_within(limits::AUDIT_BYTES).await?;
    let is_form = |media_type: String| media_type.to_ascii_lowercase().starts_with("multipart/");
    if body.starts_with(b"--") && request.header("content-type").is_some_and(is_form) {
        let part = multipart::only_part(&body)?;
        body.truncate(part.end);
        body.drain(..part.start);
    }
    Ok(body)
}
