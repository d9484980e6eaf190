//! The limits on one reply's JSON, applied as it arrives.

use std::io::{self, Read};

use crate::{Error, Limit};

/// A page of 100 of GitHub's largest comments is 26 MB.
const MAX_MIB: usize = 32;
/// Decoded, a value can take a hundred times its bytes. A page of 100 pull requests has some 40,000.
const MAX_VALUES: usize = 200_000;
/// serde_json's own limit, which its error does not name.
const MAX_DEPTH: usize = 127;

/// A reader that fails once it is past a limit.
pub(crate) struct Meter<R> {
    source: R,
    pub(crate) bytes: usize,
    /// Commas and opening brackets. Every value but the outermost follows one.
    values: usize,
    depth: usize,
    /// One more than the commas of the outermost value, if that is an array.
    pub(crate) rows: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl<R> Meter<R> {
    pub(crate) fn new(source: R) -> Self {
        Self { source, bytes: 0, values: 0, depth: 0, rows: 0, is_in_string: false, is_escaped: false }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        Limit::Mib(MAX_MIB).check(self.bytes)?;
        Limit::Values(MAX_VALUES).check(self.values)?;
        Limit::Depth(MAX_DEPTH).check(self.depth)
    }
}

impl<R: Read> Read for Meter<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.bytes += length;
        for byte in &buffer[..length] {
            let begins_row = match byte {
                b'[' => self.depth == 0,
                b',' => self.depth == 1 && self.rows > 0,
                _ => false,
            };
            self.rows += usize::from(begins_row && !self.is_in_string);
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => self.is_escaped = *byte == b'\\',
                b'[' | b'{' => (self.values, self.depth) = (self.values + 1, self.depth + 1),
                b']' | b'}' if self.depth <= MAX_DEPTH => self.depth = self.depth.saturating_sub(1),
                b',' => self.values += 1,
                _ => {}
            }
        }
        self.check().map(|()| length).map_err(io::Error::other)
    }
}
