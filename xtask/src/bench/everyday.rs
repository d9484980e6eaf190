//! The two everyday commands, each beside the reference CLI.

use anyhow::Result;
use forge_sim::cases::Input;
use forge_sim::github::carrier;
use serde_json::json;

use super::{Bench, tasks};

pub(super) fn status(bench: &mut Bench) -> Result<()> {
    let (args, expected) = (bench.stage.set(&tasks::history(tasks::merged()))?, json!({"state": "done"}));
    let (ours, reference) = (bench.ours(&args, 11, &expected)?, bench.reference(&args, 5, &expected)?);
    bench.at_most("round trips", ours.log.round_trips() as f64, 4.0);
    bench.at_most("requests", ours.log.request_count() as f64, 14.0);
    bench.at_least("times faster", reference.median.div_duration_f64(ours.median), 4.0);
    Ok(())
}

pub(super) fn check(bench: &mut Bench) -> Result<()> {
    let args = bench.stage.set(&Input::Comment { body: carrier("Contract", &tasks::contract(1)) })?;
    let expected = json!({"schema_valid": true});
    let (ours, reference) = (bench.ours(&args, 51, &expected)?, bench.reference(&args, 11, &expected)?);
    bench.at_least("times faster", reference.median.div_duration_f64(ours.median), 20.0);
    Ok(())
}
