//! `gtp run`, with a scripted agent and real git.

mod course;
mod site;
