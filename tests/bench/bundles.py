"""Prints the time and the weights of each model's bundle against its native code, as a Markdown table."""

import pairs

if __name__ == "__main__":
    options = pairs.arguments(__doc__, "x86-64")
    pairs.print_table(options, {"native": [], options.target: ["--target", options.target]})
