//! A command that is killed leaves no file and no process behind.
//!
//! Every process that it starts inherits a pipe as descriptor 3, so the end of that pipe is the end of them all.

#![cfg(unix)]

use std::io::Read;
use std::process::Child;

use super::*;

/// Makes a temporary file, and waits in a process of its own that only `SIGKILL` ends.
const LINGER: &str = r#"trap '' HUP INT TERM
: > "$TMPDIR/half-done"
(printf '!' >&3; sleep 30; echo survived >&3) &
wait
"#;

fn desk() -> Desk {
    let desk = Desk::new();
    fs::create_dir(desk.path("temporary")).unwrap();
    desk.write("linger", format!("#!/bin/sh\n{LINGER}"));
    desk.write("slow-cc", r#"case "$*" in *--version) ;; *) exec sh linger; esac"#);
    let as_program =
        r#"for word; do [ "$last" = -o ] && cp linger "$word" && chmod +x "$word"; last=$word; done"#;
    desk.write("cc-of-a-slow-model", as_program);
    desk
}

/// Returns once the command, or a process of its own, has written a byte.
fn start(desk: &Desk, variables: &str, arguments: &str) -> Child {
    let mut shell = desk.command("sh");
    shell.args(["-c", &format!(r#"{variables} exec "$0" {arguments} 3>&1"#), TOSAKA]);
    let mut child = shell.env("TMPDIR", desk.path("temporary")).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

/// Returns once all its processes have ended.
fn kill(mut child: Child) {
    let (mut pipe, mut rest) = (child.stdout.take().unwrap(), Vec::new());
    child.kill().and_then(|()| child.wait()).unwrap();
    pipe.read_to_end(&mut rest).unwrap();
    assert!(!rest.ends_with(b"survived\n"), "a process outlived the command");
}

fn folders_in(desk: &Desk, parent: &str) -> usize {
    let entries = fs::read_dir(desk.path(parent)).unwrap();
    entries.filter(|entry| entry.as_ref().unwrap().path().is_dir()).count()
}

#[test]
fn while_it_builds_or_runs_the_model() {
    for cc in ["slow-cc", "cc-of-a-slow-model"] {
        for (caches, parent) in [("", "cache/tosaka/builds"), ("XDG_CACHE_HOME= HOME=", "temporary")] {
            let desk = desk();
            let child = start(&desk, &format!("export CC='sh {cc}' {caches};"), RUN);
            assert_eq!(folders_in(&desk, parent), 1);
            kill(child);
            assert_eq!(folders_in(&desk, parent), 0);
            assert_eq!(fs::read_dir(desk.path("temporary")).unwrap().count(), 0);
        }
    }
}

#[test]
fn while_it_writes_its_outputs() {
    // The second output is more than a pipe holds, so the command stops there with the first not yet in place.
    let (desk, ty) = (desk(), "tensor<1048576xi32>");
    desk.write(
        "model.mlir",
        format!("func.func @main(%x: {ty}) -> ({ty}, {ty}) {{ return %x, %x : {ty}, {ty} }}"),
    );
    desk.write_array("x.npy", &[1 << 20], &vec![0; 1 << 20]);
    fs::create_dir(desk.path("out")).unwrap();
    desk.write("out/y.npy", "old");
    let child = start(&desk, "", "run model.mlir -i x.npy --interpret -o out/y.npy -o -");
    assert_eq!(folders_in(&desk, "out"), 1);
    kill(child);
    assert_eq!(fs::read_dir(desk.path("out")).unwrap().count(), 1);
    assert_eq!(desk.read("out/y.npy"), "old");
}
