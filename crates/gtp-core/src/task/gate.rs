//! Whether a PR may go to a person for the merge.
