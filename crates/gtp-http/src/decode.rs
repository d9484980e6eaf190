//! Decoding a body as it arrives, from the server or from the cache.

use std::io::{self, BufReader, Read};

use serde::de::DeserializeOwned;
use ureq::Body;
use ureq::http::{HeaderMap, Response};

use crate::cache::{Draft, Entry, Place};
use crate::meter::Meter;
use crate::{Error, Getter, Reply};

impl Getter {
    /// With a `place`, a reply that decodes is also kept there.
    pub(crate) fn decode<T: DeserializeOwned>(
        &self,
        response: Response<Body>,
        place: Option<&Place>,
    ) -> Result<Reply<T>, Error> {
        let (head, body) = response.into_parts();
        let mut draft = place.filter(|_| head.status == 200).and_then(|place| place.draft(&head.headers));
        let mut meter = Meter::new(Tee(body.into_reader(), draft.as_mut()));
        let (body, length, rows) = (self.parse(&mut meter)?, meter.bytes, meter.rows);
        drop(meter);
        if let Some((place, draft)) = place.zip(draft) {
            place.keep(draft, &head.headers, rows);
        }
        Ok(Reply { body, length, headers: head.headers })
    }

    /// The reply that a 304 with the headers `fresh` stands for, unless it is damaged.
    pub(crate) fn replay<T: DeserializeOwned>(
        &self,
        mut stored: Entry,
        fresh: HeaderMap,
    ) -> Option<Reply<T>> {
        let mut meter = Meter::new(&mut stored);
        let (body, length) = (self.parse(&mut meter).ok()?, meter.bytes);
        Some(Reply { body, length, headers: stored.confirm(fresh)? })
    }

    /// It takes any reader as `dyn`, so that each `T` has its decoder compiled once.
    fn parse<T: DeserializeOwned>(&self, meter: &mut Meter<impl Read>) -> Result<T, Error> {
        let decoded = serde_json::from_reader(BufReader::new(&mut *meter as &mut dyn Read));
        meter.check()?;
        decoded.map_err(|error| {
            let message = self.quote(&error.to_string());
            if error.is_io() { Error::Network(message) } else { Error::Malformed(message) }
        })
    }
}

/// Copies what is read into a draft.
struct Tee<'a, R>(R, Option<&'a mut Draft>);

impl<R: Read> Read for Tee<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        if let Some(draft) = &mut self.1 {
            draft.append(&buffer[..length]);
        }
        Ok(length)
    }
}
