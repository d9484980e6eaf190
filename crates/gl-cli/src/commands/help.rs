//! The layout of `gl --help`, and its examples. clap itself lists all commands under one heading.

use clap::Command;
use clap::builder::StyledStr;
use clap::error::{ContextKind, ContextValue, Error, ErrorKind};

/// Each heading, and the names of its commands.
const GROUPS: [(&str, &str); 6] = [
    ("Workflow commands", "run request work review board"),
    ("Set-up commands", "configure init doctor completions"),
    (
        "Issue commands",
        "list-issues get-issue get-comments create-issue update-issue add-comment list-issue-templates \
         get-issue-template",
    ),
    (
        "Merge request commands",
        "list-mrs create-mr update-mr add-mr-comment get-mr-changes get-mr-pipeline get-mr-discussions \
         resolve-mr-discussion delete-branch merge-mr",
    ),
    (
        "Check commands",
        "check-defer check-assigned-defer check-review-defer check-non-requester-review-defer",
    ),
    (
        "Value commands",
        "project-info current-user get-default-branch get-node-id get-max-review-per-run make-branch-name \
         gen-packet-id normalize-packet-id",
    ),
];

const EXAMPLES: &str = "Examples:
  gl doctor                           # check the token and the project
  gl request plan plan.yaml --yes     # post tasks as issues
  gl run --runner claude --yes        # have an agent work them off
  gl work claim --clone               # or take one, in a fresh clone
  gl work submit 12 --body 'Done.'    # hand it in, once it is pushed
  gl review next                      # see what to review
  gl get-issue 12 --get title         # print one value of GitLab's JSON

Exit codes: 0 done, 1 refused or failed, 2 usage, 3 nothing to do.";

/// What to show in place of clap's own help or error. A run that parses pays nothing for it.
pub(crate) fn improved(mut error: Error, gl: Command) -> Error {
    match (error.kind(), error.get(ContextKind::InvalidSubcommand)) {
        (ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand, _) => {
            return grouped(gl).try_get_matches().err().unwrap_or(error);
        }
        // Such as `gl claim`, with its role left out.
        (ErrorKind::InvalidSubcommand, Some(ContextValue::String(step))) => {
            let roles = gl.get_subcommands().filter(|role| role.find_subcommand(step).is_some());
            let meant = Vec::from_iter(roles.map(|role| format!("gl {} {step}", role.get_name())));
            if !meant.is_empty() {
                error.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(meant));
            }
        }
        _ => {}
    }
    error
}

fn grouped(gl: Command) -> Command {
    let style = *gl.get_styles().get_header();
    let mut template = "{about}\n\n{usage-heading} {usage}\n\n".to_owned();
    for (heading, names) in GROUPS {
        let members = names.split(' ').filter_map(|name| gl.find_subcommand(name)).zip(0..);
        let mut group = Command::new("gl")
            .subcommands(members.map(|(command, place)| command.clone().display_order(place)))
            .disable_help_subcommand(true)
            .max_term_width(110)
            .help_template("{subcommands}");
        template += &format!("{style}{heading}:{style:#}\n{}\n", group.render_help().ansi());
    }
    template += &format!("{style}Options:{style:#}\n{{options}}{{after-help}}");
    gl.help_template(StyledStr::from(template)).after_help(EXAMPLES)
}
