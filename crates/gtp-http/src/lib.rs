//! Blocking HTTP for a forge's JSON API.
//!
//! A [`Getter`] sends its token to one origin and no other. It follows redirects itself, tries a
//! failed request twice more, and keeps at most [`MAX_IN_FLIGHT`] requests going on reused connections.
//! A [`Sender`] can also write.
#![warn(missing_docs)]

mod allowance;
mod cache;
mod decode;
mod error;
mod getter;
mod limit;
mod log;
mod meter;
mod parallel;
mod root;
mod sender;
mod width;

pub use allowance::Allowance;
pub use error::Error;
pub use getter::{Getter, Reply};
pub use limit::Limit;
pub use parallel::{MAX_IN_FLIGHT, fan_out, join};
pub use root::{Root, Token, encode};
pub use sender::{Method, Sender};
