//! The plain values inside a Record, each validated once.

use crate::macros::{coded_enum, validated_string};

validated_string!(
    /// Text for people: not empty, no white space at either end, no control character.
    Text,
    "one line of text with no white space at either end",
    is_text
);

validated_string!(
    /// The id of a Record: a lower-case UUID of version 4.
    RecordId,
    "a lower-case UUID v4",
    |text| {
        text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && text.split('-').all(is_lower_hex)
            && text.as_bytes()[14] == b'4'
            && matches!(text.as_bytes()[19], b'8' | b'9' | b'a' | b'b')
    }
);

validated_string!(
    /// A commit: 40 lower-case hex digits.
    Sha,
    "a commit SHA of 40 lower-case hex digits",
    |text| text.len() == 40 && is_lower_hex(text)
);

validated_string!(
    /// The name of a done condition, in `snake_case`.
    ConditionId,
    "a snake_case condition id such as `unit_tests`",
    |text| {
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'));
        text.starts_with(|c: char| c.is_ascii_lowercase()) && text.split('_').all(is_word)
    }
);

validated_string!(
    /// What a task may change: `.` (everything), one file, or a directory ending in `/`.
    ScopeEntry,
    "`.`, a file path, or a directory ending in `/`, from the repository's root and without wildcards",
    |text| {
        let mut segments = text.strip_suffix('/').unwrap_or(text).split('/');
        text == "." || !text.contains(['*', '?', '[', ']']) && segments.all(|s| !matches!(s, "" | "." | ".."))
    }
);

validated_string!(
    /// The short name of a branch: neither a full ref nor a URL.
    BranchName,
    "a short branch name such as `agent/login`",
    |text| is_text(text) && !text.starts_with("refs/heads/") && !starts_like_url(text)
);

coded_enum! {
    /// How a condition is shown to hold.
    EvidenceKind {
        /// By a Check Run that succeeded on the claimed commit.
        Check = "check",
        /// By a file that exists at the claimed commit.
        Artifact = "artifact",
    }
}

impl RecordId {
    /// The id with these bytes, apart from the six bits that give it the form of version 4.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(uuid::Builder::from_random_bytes(bytes).into_uuid().to_string())
    }
}

impl ConditionId {
    /// The id that a name such as `Unit tests` or `unit-tests` stands for.
    pub fn from_name(name: &str) -> Option<Self> {
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Vec::from_iter(words).join("_").to_ascii_lowercase().parse().ok()
    }
}

impl ScopeEntry {
    /// Whether this entry lets a task change `path`.
    pub(crate) fn covers(&self, path: &str) -> bool {
        self.is_everything() || self.0 == path || self.0.ends_with('/') && path.starts_with(&self.0)
    }

    pub(crate) fn is_everything(&self) -> bool {
        self.0 == "."
    }

    #[cfg(any(feature = "handoff", feature = "idd"))]
    pub(crate) fn is_file(&self) -> bool {
        !self.is_everything() && !self.0.ends_with('/')
    }

    /// Whether it is in `.github/`, whose workflows run with the repository's secrets. Some file systems
    /// ignore letter case.
    pub(crate) fn reaches_automation(&self) -> bool {
        self.0.split('/').next().is_some_and(|top| top.eq_ignore_ascii_case(".github"))
    }
}

fn is_text(text: &str) -> bool {
    !text.is_empty() && text.trim() == text && !text.contains(char::is_control)
}

fn is_lower_hex(text: &str) -> bool {
    text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}

fn starts_like_url(text: &str) -> bool {
    let has_host = text.strip_prefix("//").is_some_and(|rest| rest.starts_with(|c| !"/?#".contains(c)));
    let has_scheme = text.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    });
    has_host || has_scheme
}
