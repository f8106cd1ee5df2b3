//! The agent card of this deployment.

use time::UtcDateTime;

use crate::{
    api::http::{Request, Response},
    domain::Result,
    service::settings::Access,
    wire::a2a::card::Card,
};

pub fn card(request: Request<'_>) -> Result<Response> {
    let app = request.app();
    // A setting that cannot be read shuts the door, and the card says so.
    let access = app.settings.access.clone().unwrap_or(Access::Private);
    let card = Card {
        url: &request.caller.public_url()?,
        runs: app.has_peers(),
        key_for_runs: access != Access::Open,
        key_for_all: access == Access::Private,
    };
    // Settings hold for an isolate's life, so the card is as it was when first served.
    let made = app.card_made.get_or_init(|| app.ports.clock.now());
    Ok(Response::json_bytes(card.write().into())
        .header("last-modified", http_date(*made))
        .cacheable(request, "public, max-age=300"))
}

/// `Mon, 23 Nov 2026 18:00:00 GMT`.
fn http_date(instant: UtcDateTime) -> String {
    let (weekday, month) = (instant.weekday().to_string(), instant.month().to_string());
    let (day, year, (hour, minute, second)) = (instant.day(), instant.year(), instant.as_hms());
    format!("{weekday:.3}, {day:02} {month:.3} {year} {hour:02}:{minute:02}:{second:02} GMT")
}
