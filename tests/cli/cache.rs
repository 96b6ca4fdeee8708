//! The cache of built models.

#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use super::*;

/// Adds a line to the file `calls` for each build.
const LOGGING_CC: &str = r#"case "$*" in *--version) ;; *) echo >> calls; esac; exec cc "$@""#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("logging-cc", LOGGING_CC);
    desk
}

fn run(desk: &Desk, flags: &str) -> Command {
    let mut command = desk.tosaka("run model.mlir -i a.npy -i b.npy --target portable");
    command.env("CC", format!("sh logging-cc {flags}"));
    command
}

#[track_caller]
fn assert_right(command: &mut Command) {
    assert_eq!(answer(command, 0)["outputs"][0]["values"], json!([9, 18]));
}

/// Whether a run, which must give the right values, calls the C compiler.
#[track_caller]
fn builds(desk: &Desk, flags: &str) -> bool {
    desk.write("calls", "");
    assert_right(&mut run(desk, flags));
    !desk.read("calls").is_empty()
}

fn entries(desk: &Desk) -> Vec<PathBuf> {
    fs::read_dir(desk.path("cache/tosaka/builds")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

#[test]
fn concurrent_runs_share_a_cold_cache_that_follows_the_flags() {
    let desk = desk();
    std::thread::scope(|scope| (0..12).for_each(|_| drop(scope.spawn(|| assert_right(&mut run(&desk, ""))))));
    assert!(entries(&desk).iter().all(|entry| entry.is_file()), "a workspace is left");
    assert!(!builds(&desk, ""));
    assert!(builds(&desk, "-O1"));
}

#[test]
fn a_damaged_entry_is_built_again() {
    let desk = desk();
    assert!(builds(&desk, ""));
    let damages: [fn(&mut Vec<u8>); 2] = [Vec::clear, |bytes| *bytes.last_mut().unwrap() ^= 1];
    for damage in damages {
        let [entry] = &entries(&desk)[..] else { panic!("{:?}", entries(&desk)) };
        let mut bytes = fs::read(entry).unwrap();
        damage(&mut bytes);
        fs::write(entry, bytes).unwrap();
        assert!(builds(&desk, ""));
    }
    set_mode(&entries(&desk)[0], 0o600);
    assert!(!builds(&desk, ""));
}

#[test]
fn it_is_private_whatever_the_umask_and_passed_over_once_it_is_not() {
    let desk = desk();
    let line = format!(r#"umask 0; exec "$0" {RUN} --target portable"#);
    succeeds(desk.command("sh").args(["-c", &line, TOSAKA]).env("CC", "sh logging-cc"));
    for folder in ["cache", "cache/tosaka", "cache/tosaka/builds"] {
        assert_eq!(fs::metadata(desk.path(folder)).unwrap().permissions().mode() & 0o777, 0o700, "{folder}");
    }
    assert!(!builds(&desk, ""));
    set_mode(desk.path("cache/tosaka/builds"), 0o755);
    let before = entries(&desk);
    assert!(builds(&desk, "") && builds(&desk, "-O1"));
    assert_eq!(entries(&desk), before);
}

#[test]
fn runs_without_a_cache_and_leaves_nothing_behind() {
    let desk = desk();
    fs::create_dir(desk.path("temporary")).unwrap();
    fs::create_dir(desk.path("read-only")).unwrap();
    set_mode(desk.path("read-only"), 0o500);
    for caches in ["".into(), desk.path("a.npy"), desk.path("read-only")] {
        let mut command = run(&desk, "");
        assert_right(
            command.env_remove("HOME").env("XDG_CACHE_HOME", caches).env("TMPDIR", desk.path("temporary")),
        );
    }
    assert_eq!(fs::read_dir(desk.path("temporary")).unwrap().count(), 0);
}
