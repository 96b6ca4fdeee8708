"""Prints the time, or the emulated instructions, of each model's Rust against its C, as a Markdown table."""

import pairs

if __name__ == "__main__":
    options = pairs.arguments(__doc__, "native")
    target = ["--target", options.target]
    pairs.print_table(options, {"C": target, "Rust": [*target, "--emit", "rust"]})
