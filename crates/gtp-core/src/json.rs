//! What the readers of the stored formats share.

/// The parser's complaint, with the limit that it leaves unnamed.
pub(crate) fn complaint(error: &serde_json::Error) -> String {
    error.to_string().replace("recursion limit exceeded", "nested more than 127 levels deep")
}
