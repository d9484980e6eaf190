//! One stored reply: a seal (an HMAC of the rest), a line of JSON with the headers, and the body.
//!
//! Bodies stream in both directions. A file is renamed into place whole, and a reader holds it open from
//! before its request, so other processes may replace or remove it at any time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::time::SystemTime;

use hmac::Mac;
use tempfile::NamedTempFile;
use ureq::http::{HeaderMap, HeaderName, HeaderValue};

use super::Seal;

const SEAL_BYTES: usize = 32;
const MAX_HEAD: u64 = 256 * 1024;

/// A stored reply, which reads as its body. Nothing in it is known to be sound until [`Entry::confirm`].
pub(crate) struct Entry {
    file: BufReader<File>,
    claimed: [u8; SEAL_BYTES],
    seal: Seal,
    headers: HeaderMap,
}

impl Entry {
    pub(super) fn open(path: &Path, seal: Seal) -> Option<Self> {
        // Opening a named pipe would block.
        let mut file = BufReader::new(path.is_file().then(|| File::open(path))?.ok()?);
        let (mut claimed, mut line) = ([0; SEAL_BYTES], Vec::new());
        file.read_exact(&mut claimed).ok()?;
        file.by_ref().take(MAX_HEAD).read_until(b'\n', &mut line).ok()?;
        let mut headers = HeaderMap::new();
        for (name, value) in serde_json::from_slice::<Vec<(String, String)>>(&line).ok()? {
            headers.try_append(name.parse::<HeaderName>().ok()?, value.parse().ok()?).ok()?;
        }
        headers.contains_key("etag").then(|| Self { file, claimed, seal: seal.chain_update(line), headers })
    }

    pub(crate) fn etag(&self) -> &HeaderValue {
        &self.headers["etag"]
    }

    /// Once the body has been read: the stored headers under the `fresh` ones of a 304, if the seal holds.
    pub(crate) fn confirm(mut self, fresh: HeaderMap) -> Option<HeaderMap> {
        self.seal.verify_slice(&self.claimed).ok()?;
        // The sweep goes by this time.
        let _ = self.file.get_ref().set_modified(SystemTime::now());
        self.headers.extend(fresh);
        Some(self.headers)
    }
}

impl Read for Entry {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.seal.update(&buffer[..length]);
        Ok(length)
    }
}

/// An entry that is being written. Dropped unfinished, it leaves nothing.
pub(crate) struct Draft {
    /// The first failure, such as a full disk, takes the file's place.
    file: io::Result<BufWriter<NamedTempFile>>,
    seal: Seal,
}

impl Draft {
    pub(super) fn begin(folder: &Path, seal: Seal, headers: &HeaderMap) -> io::Result<Self> {
        let lasting = headers.iter().filter(|(name, _)| is_lasting(name.as_str()));
        let pairs = lasting.filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        let line = serde_json::to_string(&Vec::from_iter(pairs))? + "\n";
        // On Unix a temporary file is made for its owner alone.
        let mut file = BufWriter::new(NamedTempFile::new_in(folder)?);
        file.write_all(&[0; SEAL_BYTES])?;
        let mut draft = Self { file: Ok(file), seal };
        draft.append(line.as_bytes());
        Ok(draft)
    }

    pub(crate) fn append(&mut self, bytes: &[u8]) {
        self.seal.update(bytes);
        if let Ok(file) = &mut self.file
            && let Err(error) = file.write_all(bytes)
        {
            self.file = Err(error);
        }
    }

    /// Gives the file's length. It is not synced: what a crash leaves half written fails its seal.
    pub(super) fn finish(self, path: &Path) -> io::Result<u64> {
        let mut file = self.file?.into_inner().map_err(io::IntoInnerError::into_error)?;
        let length = file.stream_position()?;
        file.rewind()?;
        file.write_all(&self.seal.finalize().into_bytes())?;
        file.persist(path)?;
        Ok(length)
    }
}

/// Whether a header describes the resource, and not the moment or the session.
fn is_lasting(name: &str) -> bool {
    !matches!(name, "date" | "set-cookie") && !name.contains("ratelimit")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use hmac::KeyInit;
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    fn seal() -> Seal {
        Seal::new_from_slice(b"token").unwrap()
    }

    fn replay(path: &Path) -> Option<(HeaderMap, Vec<u8>)> {
        let (mut entry, mut body) = (Entry::open(path, seal())?, Vec::new());
        entry.read_to_end(&mut body).unwrap();
        Some((entry.confirm(HeaderMap::new())?, body))
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn an_entry_reads_back_whole_or_not_at_all(
            etag in "[!-~]{1,20}",
            body: Vec<u8>,
            at: Index,
            removed in 0..200_usize,
            inserted in prop::collection::vec(any::<u8>(), 0..3),
        ) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("entry");
            let headers = HeaderMap::from_iter([(HeaderName::from_static("etag"), etag.parse().unwrap())]);
            let mut draft = Draft::begin(folder.path(), seal(), &headers).unwrap();
            draft.append(&body);
            draft.finish(&path).unwrap();
            prop_assert_eq!(replay(&path), Some((headers, body)));

            let sound = fs::read(&path).unwrap();
            let start = at.index(sound.len());
            // Half of the edits remove at most one byte, so that the head often still parses.
            let end = sound.len().min(start + if removed < 100 { removed % 2 } else { removed });
            let edited = [&sound[..start], &inserted, &sound[end..]].concat();
            fs::write(&path, &edited).unwrap();
            prop_assert_eq!(replay(&path).is_some(), edited == sound);
        }
    }
}
