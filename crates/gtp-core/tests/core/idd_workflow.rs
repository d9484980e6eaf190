//! Stories of the requester, the worker and the reviewer, in a project that is held in memory.

mod feedback;
mod people;
mod project;
mod queue;
