use gtp_core::idd::workflow::{Facts, Read, Reading, Stop};
use gtp_core::idd::{Issue, Language, Node, Project, Role, Settings, User};

/// Issue #1, which Maya posted, with these labels.
pub fn issue(labels: &[&str]) -> Issue {
    Issue {
        iid: 1,
        title: "Export as CSV".into(),
        description: "<!-- gitlab-idd:creator-node-id:desktop -->".into(),
        is_open: true,
        labels: labels.iter().map(|label| label.to_string()).collect(),
        author: User { id: 7, username: "maya".into() },
        ..Issue::default()
    }
}

/// Runs a rule as Maya's laptop, in a project that has this one issue.
pub fn decide<T>(issue: &Issue, rule: impl Fn(&Facts) -> Result<T, Stop>) -> Result<T, Stop> {
    let node = Node::unique("laptop".parse().unwrap());
    let mut facts = Facts::new(node, Settings::default(), Language::En);
    loop {
        let (result, wanted) = (rule(&facts), facts.take_wanted());
        if wanted.is_empty() {
            return result;
        }
        for read in wanted {
            let reading = fetch(&read, issue);
            facts.record(read, reading, "2026-08-01T09:00:00Z".parse().unwrap());
        }
    }
}

/// A real tool asks GitLab here.
fn fetch(read: &Read, issue: &Issue) -> Reading {
    match read {
        Read::Project => Reading::Project(Project {
            default_branch: Some("main".into()),
            own_role: Role::DEVELOPER,
            ..Project::default()
        }),
        Read::Me => Reading::User(issue.author.clone()),
        Read::OpenIssues | Read::AllIssues | Read::Issues(_) => Reading::Issues(vec![issue.clone()]),
        Read::RecentlyDone | Read::ClosedWith(_) => Reading::Issues(Vec::new()),
        Read::Notes(_) => Reading::Notes(Vec::new()),
        Read::MrsSince(_) => Reading::Mrs(Vec::new()),
        Read::Branch(name) => Reading::Branch((name == "main").then(|| "a".repeat(40))),
        Read::Links(_) => Reading::Links(Vec::new()),
        Read::Locks => Reading::Locks(Vec::new()),
        Read::LabelChanges(_) => Reading::LabelChanges(Vec::new()),
        Read::Reopenings(_) | Read::LastCommit(_) => Reading::Times(Vec::new()),
        Read::ProposedSince(_) => Reading::Numbers(Vec::new()),
        _ => panic!("the examples do not need {read:?}"),
    }
}
