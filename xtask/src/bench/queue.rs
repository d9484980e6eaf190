//! A GitLab project in mid-flight, as alice's node finds it. Alice posted every issue.

use forge_sim::gitlab::World;

pub(super) const NODE: &str = "bench";
const OPEN: &[&str] = &["status:open", "assignee:any"];
const INTEGRATION: &str = "feature/accounts";

pub(super) struct Queue {
    pub(super) world: World,
    /// What `work claim` must pass over, and what it must then take.
    pub(super) skipped: Vec<u64>,
    pub(super) claimable: u64,
    /// What `review next` must sweep, with each one's new status, and what it must then offer.
    pub(super) swept: Vec<(u64, &'static str)>,
    pub(super) reviewable: u64,
}

impl Queue {
    /// One fresh issue for an integration branch, and nothing to review.
    pub(super) fn plain() -> Self {
        let mut world = World::new("acme/app");
        world.push(INTEGRATION);
        let claimable = post(&mut world, &format!("## Target branch\n\n{INTEGRATION}"), OPEN);
        Self { world, skipped: Vec::new(), claimable, swept: Vec::new(), reviewable: 0 }
    }

    /// `open` issues that nobody has begun, each with a fresh comment. On `skipped`, that is a proposal.
    pub(super) fn commented(open: usize) -> Self {
        let mut queue = Self::plain();
        let world = &mut queue.world;
        world.post_note("carol", queue.claimable, "This would help us too.");
        let held = post(world, "", OPEN);
        world.post_note("carol", held, &marked("A table, or a file?", "approach-proposed:24h-timeout"));
        queue.skipped.push(held);
        for _ in world.issues.len()..open {
            let issue = post(world, "", OPEN);
            world.post_note("carol", issue, "This would help us too.");
        }
        queue
    }

    /// `open` issues in all. The same 19 matter at any size; of the rest, `busy` are being worked on or
    /// reviewed, and the others wait or are not ours.
    pub(super) fn new(open: usize, busy: usize) -> Self {
        let mut world = World::new("acme/app");
        world.push(INTEGRATION);
        let (started, _) = worked_on(&mut world, &["status:in-progress"]);
        worked_on(&mut world, &["status:review-ready"]);
        let (reviewable, mr) = worked_on(&mut world, &["status:review-ready", "priority:high"]);
        let head = head(&world, mr);
        world.add_pipeline(mr, &head, "success");
        let unclear = post(&mut world, "", &["status:needs-clarification"]);
        world.post_note("bob", unclear, &marked("Which page?", "clarification-requested:24h-timeout"));

        let skipped = not_to_be_claimed(&mut world, started);
        let claimable = post(&mut world, &format!("## Target branch\n\n{INTEGRATION}"), OPEN);
        world.post_note("alice", claimable, "The design is in the wiki.");
        let swept = to_be_swept(&mut world);

        for status in ["status:in-progress", "status:review-ready"].into_iter().cycle().take(busy) {
            worked_on(&mut world, &[status]);
        }
        let so_far = world.issues.iter().filter(|issue| issue.closed_at.is_none()).count();
        for index in so_far..open {
            let previous = world.issues.len();
            let issue = match index % 4 {
                0 => post(&mut world, &format!("## Dependencies\n\n- #{previous}"), &["status:blocked"]),
                1 => post(&mut world, "", &["bug"]),
                _ => post(&mut world, "", OPEN),
            };
            world.post_note("carol", issue, "This would help us too.");
        }
        world.advance(5);
        Self { world, skipped, claimable, swept, reviewable }
    }
}

fn not_to_be_claimed(world: &mut World, unfinished: u64) -> Vec<u64> {
    let mut issues = Vec::from_iter((0..3).map(|_| post_from(NODE, world, "", OPEN)));
    for branch in ["feature/gone", "feature/not-yet"] {
        issues.push(post(world, &format!("## Target branch\n\n{branch}"), OPEN));
        issues.push(post(world, &format!("## Dependencies\n\n- #{unfinished}"), OPEN));
        let held = post(world, "", OPEN);
        world.post_note("carol", held, &marked("A table, or a file?", "approach-proposed:24h-timeout"));
        issues.push(held);
    }
    let (leased, _) = worked_on(world, &["status:needs-rework"]);
    world.set_assignee("alice", leased, Some("alice"));
    world.post_note("alice", leased, &marked("A test is missing.", "rework"));
    issues.push(leased);
    issues
}

fn to_be_swept(world: &mut World) -> Vec<(u64, &'static str)> {
    let mut approved = || {
        let (issue, mr) = worked_on(world, &["status:approved"]);
        let sha = marked("", &format!("approved-sha:{}", head(world, mr)));
        world.post_note("alice", issue, &(marked("Approved.", &format!("requester-approved:{NODE}")) + &sha));
        (issue, mr)
    };
    let [(merged, first), (closed, second), (stale, third), _still_approved] = [(); 4].map(|()| approved());
    world.merge_mr("alice", first);
    world.merge_mr("alice", second);
    world.close_issue("alice", closed);
    world.push(&world.mr(third).source_branch.clone());
    let freed = post(world, &format!("## Dependencies\n\n- #{closed}"), &["status:blocked"]);
    world.add_label(&format!("gl-lock-{freed}"), Some("dead-node 0123456789abcdef 2026-07-31T09:00:00Z"));
    vec![(merged, "done"), (closed, "done"), (stale, "review-ready"), (freed, "open")]
}

/// An issue that bob's node claimed, and its MR.
fn worked_on(world: &mut World, labels: &[&str]) -> (u64, u64) {
    let issue = post(world, &format!("## Target branch\n\n{INTEGRATION}"), labels);
    world.set_assignee("bob", issue, Some("bob"));
    world.post_note("bob", issue, &marked("Starting.", &format!("worker-node-id:node-{issue}")));
    let branch = format!("feature/issue-{issue}-add-a-login-page");
    world.push(&branch);
    (issue, world.open_mr("bob", &branch, INTEGRATION, "Add a login page", &format!("Closes #{issue}")))
}

fn post(world: &mut World, sections: &str, labels: &[&str]) -> u64 {
    post_from("planner", world, sections, labels)
}

fn post_from(node: &str, world: &mut World, sections: &str, labels: &[&str]) -> u64 {
    let story = "People need to log in before they can see their orders. ".repeat(16);
    let criteria = "- [ ] A wrong password is refused.\n".repeat(4);
    let description = format!("{story}\n\n## Acceptance criteria\n\n{criteria}\n{sections}");
    world.open_issue(
        "alice",
        "Add a login page",
        &marked(&description, &format!("creator-node-id:{node}")),
        labels,
    )
}

fn marked(text: &str, marker: &str) -> String {
    format!("{text}\n\n<!-- gitlab-idd:{marker} -->")
}

fn head(world: &World, mr: u64) -> String {
    world.mr(mr).sha.clone().expect("its branch exists")
}
