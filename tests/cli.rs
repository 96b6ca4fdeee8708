//! The command line, used as a person would use it.

#![cfg(feature = "cli")]

#[path = "cli/cache.rs"]
mod cache;
#[path = "cli/choices.rs"]
mod choices;
#[path = "cli/compare.rs"]
mod compare;
#[path = "cli/desk.rs"]
mod desk;
#[path = "cli/edges.rs"]
mod edges;
#[path = "cli/help.rs"]
mod help;
#[path = "cli/json.rs"]
mod json;
#[path = "cli/killed.rs"]
mod killed;
#[path = "cli/memory.rs"]
mod memory;
#[path = "cli/models.rs"]
mod models;
#[path = "cli/overwriting.rs"]
mod overwriting;
#[path = "cli/quantize.rs"]
mod quantize;
#[path = "cli/running.rs"]
mod running;
#[path = "cli/streams.rs"]
mod streams;
#[path = "cli/terminal.rs"]
mod terminal;
#[path = "cli/tools.rs"]
mod tools;
#[path = "cli/writing.rs"]
mod writing;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use desk::*;
use serde_json::json;
use tosaka::Tensor;
