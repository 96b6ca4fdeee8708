//! A line on the terminal that shows that a long command is at work.

use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// It draws nothing unless standard error is a terminal.
static LINE: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

pub fn advance(done: usize, total: usize) {
    if LINE.length().is_none() {
        LINE.set_length(total as u64);
        show("{spinner} running the samples [{wide_bar}] {percent}% {elapsed}");
    }
    LINE.set_position(done as u64);
}

/// Takes the line away while `print` writes to the terminal.
pub fn aside<T>(print: impl FnOnce() -> T) -> T {
    LINE.suspend(print)
}

pub fn finish() {
    LINE.finish_and_clear();
}

fn show(template: &str) {
    LINE.set_style(
        ProgressStyle::with_template(template).expect("the templates are fixed").progress_chars("=> "),
    );
    LINE.set_draw_target(ProgressDrawTarget::stderr());
    LINE.enable_steady_tick(Duration::from_millis(120));
}
