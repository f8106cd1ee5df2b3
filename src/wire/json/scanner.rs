//! Finding where each JSON value starts and ends, and checking its syntax on the way.

use super::{
    Raw,
    string::{code_unit, plain_length},
};

/// As deep as `serde_json` goes, and far from the end of the stack.
const DEEPEST: usize = 128;

/// A position in a text. A method that gives none has met something that is not JSON.
pub struct Scanner<'a> {
    pub(super) text: &'a str,
    at: usize,
    /// How many more objects and arrays may be entered.
    room: usize,
    /// Whether the last string had an escape.
    pub(super) escaped: bool,
}

impl<'a> Scanner<'a> {
    /// The start of `text`.
    pub fn new(text: &'a str) -> Self {
        Self::within(text, DEEPEST)
    }

    /// The start of `text`, which may nest `levels` deep.
    pub(super) fn within(text: &'a str, levels: usize) -> Self {
        Self { text, at: 0, room: levels, escaped: false }
    }

    /// How many bytes have been passed.
    pub fn position(&self) -> usize {
        self.at
    }

    /// Passes any white space, and gives the byte that comes next.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                byte if byte > b' ' => return Some(byte),
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Passes `mark` if it comes next.
    #[inline(always)]
    pub fn mark(&mut self, mark: u8) -> Option<()> {
        (self.peek()? == mark).then(|| self.at += 1)
    }

    /// Passes a value of any type.
    pub fn value(&mut self) -> Option<Raw<'a>> {
        let (first, start) = (self.peek()?, self.at);
        match first {
            b'"' => self.string().map(drop),
            b'{' => self.members(&mut |_, _| ()),
            b'[' => self.items(&mut |_| ()),
            b't' => self.word("true"),
            b'f' => self.word("false"),
            b'n' => self.word("null"),
            _ => self.number(),
        }?;
        self.text.get(start..self.at).map(Raw)
    }

    /// Passes an object, handing over each key, with its escapes but not its quotes, and each value.
    pub fn members(&mut self, each: &mut dyn FnMut(&'a str, Raw<'a>)) -> Option<()> {
        let mut more = self.open(b'{', b'}')?;
        while more {
            let key = self.string()?;
            self.mark(b':')?;
            each(key, self.value()?);
            more = self.go_on(b'}')?;
        }
        Some(())
    }

    /// Passes an array, handing over each item.
    pub fn items(&mut self, each: &mut dyn FnMut(Raw<'a>)) -> Option<()> {
        let mut more = self.open(b'[', b']')?;
        while more {
            each(self.value()?);
            more = self.go_on(b']')?;
        }
        Some(())
    }

    /// Enters an object or an array, and says whether it holds anything.
    pub(super) fn open(&mut self, opening: u8, closing: u8) -> Option<bool> {
        self.mark(opening).filter(|()| self.room > 0)?;
        let holds = self.mark(closing).is_none();
        self.room -= usize::from(holds);
        Some(holds)
    }

    /// Passes what follows a member or an item, and says whether another comes.
    #[inline(always)]
    pub(super) fn go_on(&mut self, closing: u8) -> Option<bool> {
        if self.mark(b',').is_some() {
            return Some(true);
        }
        self.mark(closing)?;
        self.room += 1;
        Some(false)
    }

    /// Passes a string, and gives what stands between its quotes, escapes and all.
    pub fn string(&mut self) -> Option<&'a str> {
        self.mark(b'"')?;
        let start = self.at;
        self.escaped = false;
        loop {
            self.at += plain_length(self.rest());
            self.at += match self.rest() {
                [b'"', ..] => break,
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', rest @ ..] if code_unit(rest).is_some() => 6,
                _ => return None,
            };
            self.escaped = true;
        }
        self.at += 1;
        self.text.get(start..self.at - 1)
    }

    fn word(&mut self, word: &str) -> Option<()> {
        self.rest().starts_with(word.as_bytes()).then(|| self.at += word.len())
    }

    fn number(&mut self) -> Option<()> {
        self.one_of(b"-");
        let leads_with_zero = self.rest().starts_with(b"0");
        self.digits().filter(|&count| count == 1 || !leads_with_zero)?;
        if self.one_of(b".") {
            self.digits()?;
        }
        if self.one_of(b"eE") {
            self.one_of(b"+-");
            self.digits()?;
        }
        Some(())
    }

    fn digits(&mut self) -> Option<usize> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        (count > 0).then_some(count)
    }

    fn one_of(&mut self, bytes: &[u8]) -> bool {
        let found = self.rest().first().is_some_and(|next| bytes.iter().any(|byte| byte == next));
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }
}
