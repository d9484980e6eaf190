//! The commands that show one part of the configuration. They make no request.

use clap::Subcommand;
use gtp_term::{Exit, Problem};
use serde_json::json;

use crate::shared::config;
use crate::shared::context::Context;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show which project the other commands use
    ProjectInfo,
    /// Show this node's id, making one on first use
    GetNodeId,
    /// Show how many issues one run may review
    GetMaxReviewPerRun,
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Problem> {
        let result = match self {
            Self::ProjectInfo => {
                let project = config::project(context.label_conn.as_deref())?;
                json!({
                    "host": project.api.authority(),
                    "project": project.path,
                    "project_encoded": gtp_http::encode(&project.path).to_string(),
                    "base_url": project.web_url(),
                })
            }
            Self::GetNodeId => json!({"node_id": config::node()?.id()}),
            Self::GetMaxReviewPerRun => json!({"max_review_per_run": config::settings()?.max_review_per_run}),
        };
        context.output.json(&result)
    }
}
