//! A snapshot for each target of the method and the tile of every convolution and matmul in `tests/cases/ops`, so
//! that a review shows which choices a change moves. The suite `cases` runs the same programs.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};
use tosaka::{CompileOptions, Goal, Model, Program, ProgramOptions, Target};

use crate::cases::assert_snapshot;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/ops");
const SNAPSHOTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/schedules/snapshots");
const MANUAL: &str = include_str!("../../docs/architecture.md");

pub fn trials() -> Vec<Trial> {
    let snapshots =
        Target::ALL.iter().map(|&target| Trial::test(target.name(), move || check_snapshot(target)));
    snapshots.chain([Trial::test("every_method_appears", check_coverage)]).collect()
}

fn check_snapshot(target: Target) -> Result<(), Failed> {
    assert_snapshot(Path::new(SNAPSHOTS), target.name(), &table(target)?);
    Ok(())
}

fn check_coverage() -> Result<(), Failed> {
    let rows = MANUAL.lines().skip_while(|line| !line.starts_with("| Method |")).skip(2);
    let methods: Vec<&str> = rows.map_while(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    if methods.is_empty() {
        return Err("the manual has no table of methods".into());
    }
    let tables = table(Target::X86Amx)? + &table(Target::X86Avx2)? + &table(Target::CortexM4)?;
    let missing: Vec<_> = methods.iter().filter(|method| !tables.contains(&format!(" {method} "))).collect();
    if missing.is_empty() { Ok(()) } else { Err(format!("no case takes {missing:?}").into()) }
}

fn table(target: Target) -> Result<String, Failed> {
    let mut paths =
        fs::read_dir(CASES)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let mut table = String::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "mlir")) {
        let text = fs::read_to_string(path)?;
        if !["conv2d", "conv3d", "matmul"].iter().any(|op| text.contains(op)) {
            continue;
        }
        let name = path.file_stem().unwrap_or_default().display();
        let program = Model::load("case.mlir", text)?.program(&ProgramOptions::default())?;
        let (fast, small) =
            (methods(&program, target, Goal::Speed)?, methods(&program, target, Goal::Memory)?);
        writeln!(table, "{name}: {fast}")?;
        if small != fast {
            writeln!(table, "{name}, saving memory: {small}")?;
        }
    }
    Ok(table)
}

/// The comment on a call reads `SHAPES; MACS; METHOD TILE: OPS`.
fn methods(program: &Program, target: Target, goal: Goal) -> Result<String, Failed> {
    let mut options = CompileOptions::default();
    (options.target, options.goal) = (target, goal);
    let compiled = program.compile(&options)?;
    let source = compiled.files.iter().find(|file| file.name == "model.c").ok_or("there is no model.c")?;
    let comments = str::from_utf8(&source.contents)?.lines().filter_map(|line| line.split_once(" MACs; "));
    let methods: Vec<&str> = comments.filter_map(|(_, rest)| rest.split(':').next()).collect();
    Ok(methods.join(", "))
}
