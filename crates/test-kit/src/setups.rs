//! Unusual but common states of a checkout, which both commands must cope with.

use std::fs;
use std::path::PathBuf;

use crate::{Checkout, Invocation};

impl Checkout {
    /// Writes a stand-in for `ssh -G` that knows these aliases, and gives a `PATH` with it and git.
    /// Each host that it is asked about is added to the file `asked` in that folder.
    pub fn with_ssh(&self, aliases: &[(&str, &str)]) -> PathBuf {
        let (bin, ssh) = (self.bin(), self.bin().join("ssh"));
        let cases =
            String::from_iter(aliases.iter().flat_map(|(alias, host)| [*alias, ") h=", *host, ";; "]));
        let script = format!(
            "#!/bin/sh\n[ \"$1\" = -G ] || exit 255\necho \"$2\" >> '{}/asked'\n\
             case $2 in {cases} *) h=$2;; esac\nprintf 'user git\\nhostname %s\\nport 22\\n' \"$h\"\n",
            bin.display()
        );
        crate::write_program(&ssh, &script);
        bin
    }

    /// Gives `origin` the URL `written`, which `insteadOf` turns into `contacted`.
    pub fn set_origin(&self, written: &str, contacted: Option<&str>) {
        self.git(&["remote", "set-url", "origin", written]);
        if let Some(contacted) = contacted {
            self.git(&["config", &format!("url.{contacted}.insteadOf"), written]);
        }
    }

    /// Commits these symbolic links, and checks each out as a plain file that holds its target.
    pub fn commit_links_as_files(&self, links: &[(&str, &str)]) {
        self.git(&["config", "core.symlinks", "false"]);
        for (path, target) in links {
            self.write(path, target);
            let blob = self.git(&["hash-object", "-w", "--", path]);
            self.git(&["update-index", "--add", "--cacheinfo", &format!("120000,{blob},{path}")]);
        }
        self.commit();
    }
}

/// Calls `check` for each way in which git can refuse a checkout, with the command set to run in its
/// folder `src`, and with words of the reason. No command may write anything there.
pub fn in_refused_checkouts(command: impl Fn() -> Invocation, check: impl Fn(Invocation, &str)) {
    for (variable, damaged, reason) in [
        (Some("GIT_TEST_ASSUME_DIFFERENT_OWNER"), None, "safe.directory"),
        (Some("PATH"), None, "git could not be started"),
        (Some("GIT_DIR"), None, "not a git repository"),
        (None, Some(".git/config"), "bad config line"),
        (None, Some(".git/HEAD"), "not a git repository"),
    ] {
        let checkout = Checkout::new();
        let src = checkout.path().join("src");
        checkout.write("src/lib.rs", "");
        if let Some(file) = damaged {
            checkout.write(file, "[damaged\n");
        }
        let command = command().env("GTP_LANG", "en").with_git().cwd(&src);
        check(variable.into_iter().fold(command, |command, name| command.env(name, "1")), reason);
        let entries = [checkout.path(), &src].map(|folder| fs::read_dir(folder).unwrap().count());
        assert_eq!(entries, [3, 1], "{reason}");
    }
}
