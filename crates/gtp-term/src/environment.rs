//! Settings from the environment.

/// An environment variable, without the white space around it. A blank one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}
