#![no_main]

use gtp_core::handoff::{LoopState, Operation, Request, Risk, Ruling, Runner, Skill, decide};

libfuzzer_sys::fuzz_target!(|json: &str| {
    let Ok(state) = LoopState::from_json(json) else { return };
    assert_eq!(LoopState::from_json(&state.to_json()).as_ref(), Ok(&state));

    let mut request = Request::default();
    (request.target, request.is_runner_found) = (Some("all".into()), true);
    request.runner = Some(Runner::named(["claude", "codex", "copilot", "./run"][json.len() % 4]));
    assert!(decide(&state, &request).rulings.iter().all(|ruling| ruling.launch(None).is_err()));

    request.yes = true;
    let rulings = decide(&state, &request).rulings;
    assert_eq!(rulings.len(), state.workflows.len());
    for ruling in &rulings {
        let mut alone = request.clone();
        alone.target = Some(ruling.target());
        assert_eq!(decide(&state, &alone).rulings, std::slice::from_ref(ruling));
        check_launch(&state, ruling, &request);
    }
});

fn check_launch(state: &LoopState, ruling: &Ruling, request: &Request) {
    let launch = match ruling.launch(None) {
        Ok(launch) => launch,
        Err(stops) => return assert!(!stops.is_empty()),
    };
    let (workflow, invocation) = (ruling.workflow(), &ruling.workflow().next_invocation);
    assert!(workflow.risk == Risk::Low && !workflow.requires_confirmation && workflow.observed.is_none());
    assert!(
        invocation.skill.parse::<Skill>().is_ok() && state.handoff.allowed_skills.contains(&invocation.skill)
    );
    assert!(workflow.requested_operations.iter().all(|name| name.parse::<Operation>().is_ok()));
    assert!(!invocation.args.keys().any(|name| name.to_ascii_lowercase().ends_with("merge")));
    if let (Some(home), Some(issue)) = (&state.handoff.repository, workflow.issue()) {
        assert!(issue.repo.is_same_name(home), "{issue} is outside {home}");
    }

    assert_eq!(launch.argv[0], request.runner.as_ref().unwrap().program());
    let is_option = |word: &str| word.chars().all(|c| c == '-' || c.is_ascii_alphabetic());
    assert!(
        launch.argv.iter().all(|word| !word.contains('\0') && (!word.starts_with('-') || is_option(word)))
    );
}
