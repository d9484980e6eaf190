//! The `forge-sim` binary: serves one world until it is interrupted.

use std::convert::Infallible;
use std::error::Error;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{fs, thread};

use clap::{Args, Parser};
use forge_sim::github::{Playground, World};
use forge_sim::{Handler, Server, cases, gitlab};

/// Serve a simulated forge on 127.0.0.1 and print its URL
#[derive(Parser)]
enum Forge {
    /// Serve GitHub's REST API
    Github {
        /// A world as JSON or, with --case, a case file
        #[arg(required_unless_present = "git")]
        file: Option<PathBuf>,
        /// Serve the empty repository acme/app, with its bare git repository in this new folder
        ///
        /// A check named `tests` passes on each PR. The tokens are token-agent (a collaborator) and
        /// token-maintainer (the owner), who can also open an Issue, review and merge.
        #[arg(long, value_name = "FOLDER", conflicts_with_all = ["file", "case"])]
        git: Option<PathBuf>,
        /// The case whose world is served
        #[arg(long, value_name = "NAME")]
        case: Option<String>,
        #[command(flatten)]
        listen: Listen,
    },
    /// Serve GitLab's REST API, with the empty project acme/app
    ///
    /// The tokens are token-alice (Maintainer), token-bob and token-carol (Developers), token-rita
    /// (Reporter), token-guest and token-stranger (no member). The project's URL is the printed one
    /// with /acme/app. Without --git, POST repository/commits with a `branch` stands in for a push.
    Gitlab {
        /// Keep the project's bare git repository in this new folder, and let every pipeline pass
        #[arg(long, value_name = "FOLDER")]
        git: Option<PathBuf>,
        #[command(flatten)]
        listen: Listen,
    },
}

#[derive(Args)]
struct Listen {
    /// How long each reply takes
    #[arg(long, value_name = "MS", default_value_t = 0)]
    latency: u64,
    /// The port; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
}

fn main() -> ExitCode {
    let Err(error) = run(Forge::parse());
    eprintln!("error: {error}");
    ExitCode::from(2)
}

fn run(forge: Forge) -> Result<Infallible, Box<dyn Error>> {
    let (Forge::Github { listen: Listen { port, .. }, .. }
    | Forge::Gitlab { listen: Listen { port, .. }, .. }) = &forge;
    // A taken port must not leave a git folder behind, which the next try would refuse.
    TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).map_err(|e| format!("port {port}: {e}"))?;
    match forge {
        Forge::Github { git: Some(folder), listen, .. } => {
            serve(Playground::new(&folder).map_err(|e| format!("{}: {e}", folder.display()))?, listen)
        }
        Forge::Github { file, case, listen, .. } => {
            serve(load(&file.ok_or("give a FILE or --git")?, case.as_deref())?, listen)
        }
        Forge::Gitlab { git: Some(folder), listen } => {
            let world = gitlab::World::playground(&folder);
            serve(world.map_err(|e| format!("{}: {e}", folder.display()))?, listen)
        }
        Forge::Gitlab { git: None, listen } => serve(gitlab::World::new("acme/app"), listen),
    }
}

fn serve(world: impl Handler, Listen { latency, port }: Listen) -> Result<Infallible, Box<dyn Error>> {
    let server = Server::bind(world, port).map_err(|e| format!("port {port}: {e}"))?;
    server.set_latency(Duration::from_millis(latency));
    println!("{}", server.url());
    loop {
        thread::park();
    }
}

fn load(file: &Path, case: Option<&str>) -> Result<World, Box<dyn Error>> {
    let shown = file.display();
    let Some(name) = case else {
        let text = fs::read_to_string(file).map_err(|error| format!("{shown}: {error}"))?;
        return serde_json::from_str(&text).map_err(|error| {
            format!("{shown} is not a world: {error}\nFor a case file, add --case NAME.").into()
        });
    };
    let cases = cases::load(file)?;
    let history = cases.iter().filter(|case| case.name == name).find_map(cases::Case::history);
    Ok(history.ok_or_else(|| format!("{shown} has no history named {name:?}"))?.1.clone())
}
