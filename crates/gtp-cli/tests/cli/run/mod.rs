//! `gtp run`, with a scripted agent and real git.

mod ci;
mod confinement;
mod course;
mod cuts;
mod dependencies;
mod exact;
mod faults;
mod fleet;
mod guards;
mod limits;
mod offers;
mod outsiders;
mod proof;
mod pull;
mod requests;
mod saved;
mod settings;
mod site;
mod turns;
mod words;
