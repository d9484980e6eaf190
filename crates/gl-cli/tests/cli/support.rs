//! Runs the binary against the project `acme/app`.

use std::ffi::OsStr;

use test_kit::Program;
pub(crate) use test_kit::{Checkout, Invocation as Gl, Run, check_all, in_both_languages};

/// Until it is given a server or `.unset("GL_PROJECT_URL")`, it is pointed at one that refuses everything.
pub(crate) fn gl(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Gl {
    let path = env!("CARGO_BIN_EXE_gl");
    Gl::new(Program { path, url_variable: "GL_PROJECT_URL", url_path: "/acme/app" }).with_git().args(args)
}
