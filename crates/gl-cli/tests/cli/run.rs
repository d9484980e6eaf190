//! `gl run`, with a scripted agent and real git.

mod ci;
mod dependencies;
mod faults;
mod feedback;
mod finals;
mod fleet;
mod guards;
mod holding;
mod intake;
mod limits;
mod offers;
mod outsiders;
mod pull;
mod requests;
mod reviewing;
mod saved;
mod settings;
mod site;
mod summary;
mod turns;
mod verdicts;
mod words;
mod working;
