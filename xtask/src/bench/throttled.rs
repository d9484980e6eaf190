//! Whether `gl` stops reading once GitLab has told it to stay away for long.

use anyhow::{Context, Result, ensure};
use forge_sim::gitlab::rate_limit;
use forge_sim::{Server, When};

use super::Bench;
use super::measure::LATENCY;
use super::queue::{NODE, Queue};
use crate::ours::Gl;

const RETRY_AFTER: u64 = 600;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let (gl, queue) = (Gl::build()?, Queue::new(3000, 100));
    for (row, line) in [
        ("claim, throttled", "work claim"),
        ("review, throttled", "review next"),
        ("board, throttled", "board"),
    ] {
        bench.scenario = row;
        let mut late = 0;
        // At each of these, more reads are waiting than can be in flight.
        for target in ["&page=2", "/notes"] {
            let server = Server::bind(queue.world.clone(), 0)?;
            server.set_latency(LATENCY);
            // Only one request is refused, so nothing but that reply can stop the rest.
            server.fault(When::target_contains(target).once(), rate_limit(Some(RETRY_AFTER)));
            let mut command = gl.command(&server, "alice");
            let output = command.env("GITLAB_NODE_ID", NODE).args(line.split(' ')).output()?;
            ensure!(output.status.code() == Some(1), "{row}: gl ended with {}", output.status);
            let log = server.log();
            if bench.traces {
                eprint!("{log}");
            }
            let refused = log.exchanges.iter().find(|it| it.status == Some(429));
            // A request that begins just after the refusal was sent before `gl` could have read it.
            let known_at = refused.with_context(|| format!("{row}: nothing was refused"))?.end + LATENCY / 2;
            late +=
                log.exchanges.iter().filter(|it| it.request.method == "GET" && it.start > known_at).count();
        }
        bench.at_most("reads after a long Retry-After", late as f64, 0.0);
    }
    Ok(())
}
