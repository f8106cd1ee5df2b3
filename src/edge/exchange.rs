//! The runtime's request and response, to and from the plain ones of `api`.

use std::cell::OnceCell;

use async_trait::async_trait;
use futures_util::StreamExt;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Headers, ResponseInit};

use super::fetch::read_capped;
use crate::{
    api::http::{Body, Response},
    domain::{Error, Result},
    ports::Incoming,
};

/// A request whose parts cross into Wasm only when they are asked for.
pub struct IncomingRequest {
    request: web_sys::Request,
    headers: OnceCell<Headers>,
}

impl IncomingRequest {
    pub fn new(request: web_sys::Request) -> Self {
        Self { request, headers: OnceCell::new() }
    }

    async fn whole_body(&self) -> Result<Vec<u8>, JsValue> {
        Ok(Uint8Array::new(&JsFuture::from(self.request.array_buffer()?).await?).to_vec())
    }
}

#[async_trait(?Send)]
impl Incoming for IncomingRequest {
    fn header(&self, name: &'static str) -> Option<String> {
        self.headers.get_or_init(|| self.request.headers()).get(name).ok().flatten()
    }

    async fn body(&self, limit: usize) -> Result<Option<Vec<u8>>> {
        let declared = self.header("content-length").and_then(|length| length.parse::<u64>().ok());
        let body = match declared {
            Some(length) if length > limit as u64 => Ok(None),
            // The runtime holds a body to its declared length, and one read is quicker than many.
            Some(_) => self.whole_body().await.map(Some),
            None => read_capped(self.request.body(), limit).await,
        };
        body.map_err(|_| Error::invalid("the body was cut off"))
    }
}

/// The runtime's form of `response`.
pub fn respond(response: Response) -> Result<web_sys::Response, JsValue> {
    let headers = Headers::new()?;
    for (name, value) in &response.headers {
        headers.append(name, value)?;
    }
    let init = ResponseInit::new();
    init.set_status(response.status);
    init.set_headers(&headers);
    match response.body {
        Body::Bytes(mut bytes) => {
            let body = (!bytes.is_empty()).then_some(bytes.as_mut_slice());
            web_sys::Response::new_with_opt_u8_array_and_init(body, &init)
        }
        Body::Stream(pieces) => {
            let streamed = worker::Response::from_stream(pieces.map(Ok::<_, worker::Error>))?;
            let stream = web_sys::Response::from(streamed).body();
            web_sys::Response::new_with_opt_readable_stream_and_init(stream.as_ref(), &init)
        }
    }
}
