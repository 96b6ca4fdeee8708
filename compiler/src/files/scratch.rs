//! A temporary folder, and child processes, that end with this process however it ends.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

/// A folder that only this user can open. Dropping it removes it, and so does the death of this process.
#[derive(Debug)]
pub struct ScratchFolder {
    path: PathBuf,
    watchdog: Option<system::Watchdog>,
}

impl ScratchFolder {
    /// Makes a folder in `parent` whose name starts with `prefix`.
    pub fn new(parent: &Path, prefix: &str) -> io::Result<Self> {
        let make = |path: &Path| {
            let watchdog = system::Watchdog::start(path);
            system::create_private(path).map(|()| watchdog)
        };
        let made = tempfile::Builder::new().prefix(prefix).disable_cleanup(true).make_in(parent, make)?;
        let (watchdog, path) = made.into_parts();
        Ok(Self { path: path.to_path_buf(), watchdog })
    }

    /// The folder's absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A command whose processes, and their own, end with this one, and keep their temporary files in the folder.
    pub(crate) fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("TMPDIR", &self.path);
        self.watchdog.iter().for_each(|watchdog| watchdog.adopt(&mut command));
        command
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.path);
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::DirBuilderExt;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Stdio};

    use super::*;

    /// Nothing is ever written to its input, which the system closes when this process dies. A child that is slow to
    /// end may add a file while the folder is being removed, hence the second try.
    const SCRIPT: &str = r#"trap '' HUP INT TERM; read -r _; kill -s TERM 0
        command -p rm -rf -- "$1" || { command -p sleep 1; command -p rm -rf -- "$1"; }
        kill -s KILL 0"#;

    /// A shell that leads a process group. No handler of a signal could do its work, since `SIGKILL` has none.
    #[derive(Debug)]
    pub struct Watchdog(Child);

    impl Watchdog {
        /// `None` on a system without a shell, where the work goes on unwatched.
        pub fn start(folder: &Path) -> Option<Self> {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", SCRIPT, "tosaka-watchdog"]).arg(folder).env_clear().process_group(0);
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok().map(Self)
        }

        pub fn adopt(&self, command: &mut Command) {
            command.process_group(self.0.id() as i32);
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }

    pub fn create_private(folder: &Path) -> io::Result<()> {
        fs::DirBuilder::new().mode(0o700).create(folder)
    }
}

#[cfg(not(unix))]
mod system {
    use super::*;

    #[derive(Debug)]
    pub enum Watchdog {}

    impl Watchdog {
        pub fn start(_folder: &Path) -> Option<Self> {
            None
        }

        pub fn adopt(&self, _command: &mut Command) {}
    }

    pub fn create_private(folder: &Path) -> io::Result<()> {
        fs::create_dir(folder)
    }
}
