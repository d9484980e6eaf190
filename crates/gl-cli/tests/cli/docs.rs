//! The examples of the manual and of the skill are real.

use crate::lab::{Lab, Outcome};
use crate::support::gl;

const SKILL: &str = include_str!("../../assets/skills/gitlab-idd/SKILL.md");
const GUIDE: &str = include_str!("../../../../docs/gitlab.md");

#[test]
fn every_command_line_in_the_skill_and_the_manual_parses() {
    test_kit::check_command_lines("gl", &gl([""; 0]), [SKILL.to_owned()]);
}

#[test]
fn the_plans_that_they_show_can_be_created() {
    for page in [SKILL, GUIDE] {
        let plan = page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
        let (lab, folder) = (Lab::new(), tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("plan.yaml"), plan).unwrap();
        lab.gl(["request", "plan", "plan.yaml", "--yes"]).cwd(folder.path()).text();
        assert_eq!(lab.with(|world| world.issues.len()), 2);
    }
}
