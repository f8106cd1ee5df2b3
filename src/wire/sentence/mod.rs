//! Requests in English, read without a model.
//!
//! A wrong reading is far worse than a question, so nothing is skipped for being unknown: every
//! word must be in the [`lexicon`], and the amounts and currencies must stand in one of the orders
//! that [`grammar`] lists. Anything else leaves a doubt on the [`Draft`], which becomes a question.
//!
//! ```text
//! text → scan (tokens) → context (what each token means here) → phrases → grammar → Draft
//! ```

mod context;
mod draft;
mod follow_up;
mod grammar;
mod index;
mod lexicon;
mod names;
mod numbers;
mod phrases;
mod question;
mod scan;

use time::Date;

pub use self::draft::{Ask, Draft, Reading};

/// What `text` says of a request. `today` is the day in Frankfurt, for "yesterday".
pub fn read(text: &str, today: Date) -> Draft<'static> {
    let mut tokens = scan::tokens(text, today);
    context::settle(&mut tokens, text);
    grammar::draft(phrases::gather(&tokens))
}
