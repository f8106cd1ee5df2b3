//! A hash table of short words, in any letter case. `HashMap` would take longer to hash a word than
//! this takes to find it.

/// Four slots for each word of the lexicon, so that a search soon meets a free one.
const SLOT_BITS: u32 = 12;
const SLOTS: usize = 1 << SLOT_BITS;
const FREE: u16 = u16::MAX;

pub struct Index<T> {
    entries: Vec<(u128, T)>,
    /// Positions in `entries`.
    slots: Vec<u16>,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self { entries: Vec::with_capacity(SLOTS / 4), slots: vec![FREE; SLOTS] }
    }
}

impl<T: Copy + Default> Index<T> {
    /// Changes the value of `word`, which starts as the default.
    pub fn update(&mut self, word: &str, change: &dyn Fn(&mut T)) {
        let Some(key) = key(word) else { return };
        let slot = self.slot(key);
        let Some(position) = self.slots.get_mut(slot) else { return };
        if *position == FREE {
            *position = self.entries.len() as u16;
            self.entries.push((key, T::default()));
        }
        if let Some((_, value)) = self.entries.get_mut(usize::from(*position)) {
            change(value);
        }
    }

    pub fn get(&self, word: &str) -> Option<T> {
        self.entry(self.slot(key(word)?)).map(|&(_, value)| value)
    }

    /// The slot that has `key`, or else the free one where it would go.
    fn slot(&self, key: u128) -> usize {
        // Fibonacci hashing: the factor is 2^64 over the golden ratio.
        let hash = (key as u64 ^ (key >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut slot = (hash >> (u64::BITS - SLOT_BITS)) as usize;
        while self.entry(slot).is_some_and(|entry| entry.0 != key) {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }

    fn entry(&self, slot: usize) -> Option<&(u128, T)> {
        self.entries.get(usize::from(*self.slots.get(slot)?))
    }
}

/// The bytes of `word` in lower case, with hyphens for spaces, if they fit one integer.
fn key(word: &str) -> Option<u128> {
    if word.len() > size_of::<u128>() {
        return None;
    }
    word.bytes().try_fold(0, |key, byte| match byte {
        0 => None,
        b' ' | b'_' => Some(key << 8 | u128::from(b'-')),
        _ => Some(key << 8 | u128::from(byte.to_ascii_lowercase())),
    })
}
