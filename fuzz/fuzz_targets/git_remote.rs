#![no_main]

use gtp_core::{Remote, WebRoot};

const SECRET: &str = "s3cr3t";

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(remote) = text.parse::<Remote>() {
        assert!(!format!("{remote:?}").contains('@'));
        assert!(remote.path().split('/').all(|segment| !matches!(segment, "" | "." | "..")));
        assert_eq!(remote.web_origin().parse(), Ok(remote.web_root()));
        let page: Remote = format!("{}.git", remote.web_root().join(remote.path())).parse().unwrap();
        assert_eq!((page.web_origin(), page.path()), (remote.web_origin(), remote.path()));
    }
    if let Ok(root) = text.parse::<WebRoot>() {
        assert!(!format!("{root:?}").contains('@'));
        let project: Remote = root.join("acme/app").parse().unwrap();
        assert_eq!((project.web_origin(), project.path_below(&root)), (root.origin(), "acme/app"));
    }

    // The text as part of a user name or a password, typed without percent-encoding.
    if text.to_ascii_lowercase().contains(SECRET) || text.contains('@') {
        return;
    }
    for credentials in [format!("{SECRET}{text}"), format!("me:{text}{SECRET}"), format!("{SECRET}:{text}")] {
        for scheme in ["https", "ssh"] {
            let url = format!("{scheme}://{credentials}@git.test/acme/app");
            let kept = format!("{:?} {:?}", url.parse::<Remote>(), url.parse::<WebRoot>());
            assert!(!kept.contains(SECRET), "{url:?} gives {kept}");
        }
    }
});
