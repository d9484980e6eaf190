//! Short ids that people read out and type, in Crockford's base32.
//!
//! ```
//! use gtp_core::idd::packet;
//!
//! assert_eq!(packet::generate("GP-", &[0, 1, 10, 31]), "GP-01AZ");
//! assert_eq!(packet::normalize("GP-", "gp-olaz"), "GP-01AZ");
//! ```

const DIGITS: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// The prefix, and one digit for each random byte.
pub fn generate(prefix: &str, random: &[u8]) -> String {
    prefix.chars().chain(random.iter().map(|byte| char::from(DIGITS[usize::from(byte % 32)]))).collect()
}

/// The id that someone meant by what they typed.
pub fn normalize(prefix: &str, typed: &str) -> String {
    let (typed, upper_prefix) = (typed.trim().to_uppercase(), prefix.to_uppercase());
    let digits = typed.strip_prefix(upper_prefix.trim_end_matches('-')).unwrap_or(&typed);
    let digit = |c| match c {
        'I' | 'L' => Some('1'),
        'O' => Some('0'),
        'U' => None,
        c => char::is_ascii_alphanumeric(&c).then_some(c),
    };
    prefix.chars().chain(digits.chars().filter_map(digit)).collect()
}
