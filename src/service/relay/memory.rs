//! The answers that this isolate used last. On `workers.dev` the data centre's cache keeps
//! nothing, so there this is the only one.

use std::rc::Rc;

use crate::wire::frankfurter::relayed::Relayed;

const MAX_ANSWERS: usize = 512;
const MAX_BYTES: usize = 4 << 20;
/// A larger answer would push out too many others.
const MAX_ANSWER_BYTES: usize = 1 << 20;

/// Keys and answers, the least recently used first.
#[derive(Default)]
pub struct Memory(Vec<(String, Rc<Relayed>)>);

impl Memory {
    pub fn get(&mut self, key: &str) -> Option<Rc<Relayed>> {
        let entry = self.take(key)?;
        let answer = entry.1.clone();
        self.0.push(entry);
        Some(answer)
    }

    pub fn put(&mut self, key: &str, answer: &Rc<Relayed>) {
        self.take(key);
        if answer.body.len() > MAX_ANSWER_BYTES {
            return;
        }
        self.0.push((key.to_owned(), answer.clone()));
        let mut bytes: usize = self.0.iter().map(|(_, answer)| answer.body.len()).sum();
        while bytes > MAX_BYTES || self.0.len() > MAX_ANSWERS {
            bytes -= self.0.remove(0).1.body.len();
        }
    }

    fn take(&mut self, key: &str) -> Option<(String, Rc<Relayed>)> {
        let index = self.0.iter().rposition(|(known, _)| known == key)?;
        Some(self.0.remove(index))
    }
}
