//! Opens a page in headless Chromium, and asks it questions.

use std::io::{self, Write};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

/// These keep it off the network. The last lets the page that asks reach into the one that it frames.
const FLAGS: [&str; 9] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--dump-dom",
    "--allow-file-access-from-files",
];

/// The page keeps its own security policy inside the frame. The answer is encoded so that no markup is escaped in it.
const ASKER: &str = r#"<!doctype html><meta charset="utf-8"><body><script>
function ask(frame) {
  const document = frame.contentDocument;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const click = (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  let answer;
  try { answer = (() => { QUESTION })(); } catch (error) { answer = { thrown: String(error) }; }
  frame.after("ANSWER" + [...new TextEncoder().encode(JSON.stringify(answer))].join(",") + ";");
}
</script><iframe src="page.html" width="1280" height="900" onload="ask(this)"></iframe>"#;

/// What the JavaScript function body `question` returns on the page, or `None` if there is no browser.
pub fn ask(page: &str, question: &str) -> Option<Value> {
    let browser = env::var("CHROMIUM").unwrap_or("chromium".into());
    if Command::new(&browser).arg("--version").output().is_err() {
        _ = writeln!(io::stderr(), "skipped opening a page: {browser} is not installed");
        return None;
    }
    let folder = tempfile::tempdir().unwrap();
    let asker = folder.path().join("asker.html");
    fs::write(folder.path().join("page.html"), page).unwrap();
    fs::write(&asker, ASKER.replace("QUESTION", question)).unwrap();

    let mut command = Command::new(browser);
    command.args(FLAGS).arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&asker.metadata().unwrap()) == 0 {
        // It does not start as root without this.
        command.arg("--no-sandbox");
    }
    let output = command.arg(asker).output().unwrap();
    let dumped = String::from_utf8(output.stdout).unwrap();
    let Some((_, rest)) = dumped.split_once("</iframe>ANSWER") else {
        panic!("no answer: {}", String::from_utf8_lossy(&output.stderr));
    };
    let bytes = rest.split(';').next().unwrap().split(',').map(|byte| byte.parse().unwrap());
    let answer: Value = serde_json::from_slice(&bytes.collect::<Vec<u8>>()).unwrap();
    assert!(answer.get("thrown").is_none(), "{answer}");
    Some(answer)
}
