//! One call's requests to one peer: all under one deadline, and all to one origin.

use time::UtcDateTime;

use super::is_at_home;
use crate::{
    domain::{Error, Kind, Result, limits, secrets::Secrets},
    ports::{HttpRequest, HttpResponse},
    service::{App, access::PeerPermit},
    wire::{
        peer::{Outgoing, Stage, agentcore, config::Peer},
        query::Query,
        url::Url,
    },
};

/// The only way to a peer, and it takes a permit to open.
pub struct Line<'a> {
    pub app: &'a App,
    pub peer: &'a Peer,
    /// Every credential used so far, to be hidden if it is echoed.
    pub secrets: Secrets,
    deadline: UtcDateTime,
}

impl<'a> Line<'a> {
    pub fn open(app: &'a App, peer: &'a Peer, _permit: &PeerPermit) -> Self {
        let mut secrets = Secrets::default();
        let query = Url::parse(&peer.url).map_or("", |url| url.query);
        Query::parse(query).pairs().for_each(|(_, value)| secrets.add(value));
        query
            .split('&')
            .filter_map(|pair| pair.split_once('='))
            .for_each(|(_, raw)| secrets.add(raw));
        peer.headers.iter().for_each(|(_, value)| secrets.add(value));
        Self { app, peer, secrets, deadline: app.ports.clock.now() + peer.timeout }
    }

    /// Makes the request, with the peer's credentials. A failure comes with its step.
    pub async fn send(&mut self, outgoing: &Outgoing) -> Result<HttpResponse, (Stage, Error)> {
        let in_step = |error| (outgoing.stage, error);
        if !is_at_home(self.peer, &outgoing.url) {
            return Err(in_step(Error::protocol("the address is not on its configured origin")));
        }
        if !outgoing.wait.is_zero() {
            let clock = &self.app.ports.clock;
            clock.sleep(outgoing.wait.min(clock.until(self.deadline))).await;
        }
        // A token can be revoked before it expires, so one from an earlier call gets a second try.
        let mut may_renew = self.cached_token().is_some();
        loop {
            let request = self.authorize(self.request(outgoing)).await;
            let request = request.map_err(|error| (Stage::Credentials, error))?;
            let reply = self.exchange(request).await.map_err(in_step)?;
            if reply.status != 401 {
                return Ok(reply);
            }
            self.forget_token();
            if !core::mem::take(&mut may_renew) {
                return Ok(reply);
            }
        }
    }

    /// A `GET` of `url`, for the caller to make into what it needs.
    pub fn blank(&self, url: &str) -> HttpRequest {
        HttpRequest::get(url.to_owned(), self.peer.timeout, limits::PEER_REPLY_BYTES)
    }

    /// Sends `request` as it is, in the time that is left.
    pub async fn exchange(&self, request: HttpRequest) -> Result<HttpResponse> {
        let allowed = self.peer.timeout.as_millis();
        let late = || Error::timeout(format!("no whole answer within {allowed} ms"));
        let timeout = self.app.ports.clock.until(self.deadline);
        if timeout.is_zero() {
            return Err(late());
        }
        let reply = self.app.ports.http.send(HttpRequest { timeout, ..request }).await;
        reply.map_err(|error| if error.kind == Kind::Timeout { late() } else { error })
    }

    fn request(&self, Outgoing { method, url, headers, body, .. }: &Outgoing) -> HttpRequest {
        let mut request = HttpRequest { method, body: body.clone().into(), ..self.blank(url) };
        let session = agentcore::session_header(self.peer);
        for (name, value) in headers.iter().chain(&session).chain(&self.peer.headers) {
            request.headers.retain(|(earlier, _)| earlier != name);
            request = request.header(name, value);
        }
        request
    }
}
