//! Taking one row of figures, and holding a figure to its target.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use forge_sim::Log;
use forge_sim::cases::differences;
use serde_json::Value;

use crate::ours::{Answer, Gtp, Stage};
use crate::reference::Reference;

const LATENCY: Duration = Duration::from_millis(50);

pub(super) struct Bench {
    pub(super) scenario: &'static str,
    pub(super) stage: Stage,
    pub(super) targets: Vec<Target>,
    gtp: Gtp,
    reference: Reference,
}

pub(super) struct Target {
    pub(super) text: String,
    pub(super) met: bool,
}

pub(super) struct Figures {
    pub(super) median: Duration,
    pub(super) peak_mb: f64,
    /// The log of the run that took the median time.
    pub(super) log: Log,
}

impl Bench {
    pub(super) fn new() -> Result<Self> {
        let (gtp, reference, stage) = (Gtp::build()?, Reference::install()?, Stage::new()?);
        stage.server.set_latency(LATENCY);
        println!("Each request takes {} ms.\n", LATENCY.as_millis());
        println!(
            "| scenario      | CLI       | runs | median ms | requests | round trips | in flight | peak MB |"
        );
        println!(
            "|---------------|-----------|-----:|----------:|---------:|------------:|----------:|--------:|"
        );
        Ok(Self { scenario: "", stage, targets: Vec::new(), gtp, reference })
    }

    /// Measures `gtp`, whose JSON must match `expected`: a quick wrong answer is no result.
    pub(super) fn ours(&self, args: &[String], runs: usize, expected: &Value) -> Result<Figures> {
        self.measure("gtp", self.gtp.command(&self.stage).args(args), runs, expected)
    }

    pub(super) fn reference(&self, args: &[String], runs: usize, expected: &Value) -> Result<Figures> {
        self.measure("reference", self.reference.command(&self.stage).args(args), runs, expected)
    }

    pub(super) fn at_most(&mut self, what: &str, figure: f64, limit: f64) {
        self.target(what, figure, "at most", limit, figure <= limit);
    }

    pub(super) fn at_least(&mut self, what: &str, figure: f64, limit: f64) {
        self.target(what, figure, "at least", limit, figure >= limit);
    }

    fn target(&mut self, what: &str, figure: f64, relation: &str, limit: f64, met: bool) {
        let figure = (figure * 10.0).round() / 10.0;
        self.targets
            .push(Target { text: format!("{}: {what} {figure} ({relation} {limit})", self.scenario), met });
    }

    fn measure(&self, cli: &str, command: &mut Command, runs: usize, expected: &Value) -> Result<Figures> {
        // This run also warms the caches for the timed ones.
        let peak_mb = self.peak_mb(command)?;
        let mut samples = Vec::new();
        for _ in 0..runs {
            self.stage.server.reset();
            let start = Instant::now();
            let output = command.output()?;
            samples.push((start.elapsed(), self.stage.server.log()));
            let answer = Answer::new(output.status.code(), &String::from_utf8_lossy(&output.stdout));
            let wrong = differences(expected, &answer.json);
            ensure!(wrong.is_empty(), "{}: {cli} answered wrongly: {}", self.scenario, wrong.join("; "));
        }
        samples.sort_by_key(|sample| sample.0);
        let (median, log) = samples.swap_remove(runs / 2);
        println!(
            "| {:<13} | {cli:<9} | {runs:>4} | {:>9.1} | {:>8} | {:>11} | {:>9} | {peak_mb:>7.1} |",
            self.scenario,
            median.as_secs_f64() * 1e3,
            log.request_count(),
            log.round_trips(),
            log.peak_in_flight(),
        );
        Ok(Figures { median, peak_mb, log })
    }

    /// Linux counts a parent's memory towards its child's peak, and this process holds the whole
    /// world. So the command runs as a child of GNU time, which is tiny.
    fn peak_mb(&self, command: &Command) -> Result<f64> {
        let report = self.stage.folder.path().join("peak");
        Command::new("/usr/bin/time")
            .args(["--quiet", "--format=%M", "--output"])
            .args([report.as_os_str(), command.get_program()])
            .args(command.get_args())
            .env_clear()
            .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .stdout(Stdio::null())
            .status()
            .context("cannot start /usr/bin/time; install GNU time")?;
        let kibibytes: f64 =
            fs::read_to_string(report).context("GNU time wrote no report")?.trim().parse()?;
        Ok(kibibytes * 1024.0 / 1e6)
    }
}
