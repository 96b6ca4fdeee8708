//! The unsafe entry points, which call the kernels in order, and the tasks that they hand to a parallel-for.

use super::function::function_name;
use super::{ERRORS, element_name, put};
use crate::backend::Options;
use crate::backend::emit::weights_file::WeightsFile;
use crate::backend::emit::{Edge, Laps, band_entry, can_fail, caption, split_calls};
use crate::backend::external::External;
use crate::backend::link::{Address, BandTable, Call, Calls, Linked, Motion, Region};
use crate::backend::plan::Stage;

const RESET: &str = "pub unsafe fn reset(at: &Buffers) -> Result<(), Error>";

pub struct Entries<'a> {
    pub linked: &'a Linked,
    pub externals: &'a [External],
    pub options: &'a Options,
    pub edges: &'a [Edge<'a>],
    pub weights: Option<&'a WeightsFile>,
    pub stateful: bool,
}

impl Entries<'_> {
    /// Prints what all variants use: `Buffers`, the custom ops, and with threads `split`.
    pub fn shared(&self, out: &mut String) {
        for external in self.externals {
            let parameter = |edge: Edge| format!("{}: {}", external.parameter(&edge), pointer_type(&edge));
            let parameters = external.edges().map(parameter).collect::<Vec<_>>().join(", ");
            put!(out, "unsafe extern \"C\" {{\n    fn {}({parameters}) -> i32;\n}}\n", external.symbol);
        }
        put!(out, "\npub struct Buffers {{\n    pub arena: *mut u8,");
        self.weights.iter().for_each(|_| put!(out, "    pub weights: *const u8,"));
        self.edges.iter().for_each(|edge| put!(out, "    pub {}: {},", edge.name, pointer_type(edge)));
        put!(out, "}}\n");
        if self.options.threads.is_some() {
            put!(out, "// Tasks write to different bytes.\nunsafe impl Sync for Buffers {{}}\n");
            let errors = ERRORS.map(|status| format!("Error::{status:?}"));
            put!(out, "const ERRORS: [Error; {}] = [{}];\n", errors.len(), errors.join(", "));
            put!(out, "{}", include_str!("runtime/tasks.rs"));
        }
    }

    /// Prints `run`, and with state `reset`, which reads only the arena and the weights of its `Buffers`.
    pub fn raw(&self, out: &mut String) {
        if self.stateful {
            put!(out, "{RESET} {{\n    check_cpu()?;\n    let arena = at.arena;");
            self.stages(out, &self.linked.reset, 1, Laps::Without);
            put!(out, "    Ok(())\n}}\n");
        }
        self.run(out, Laps::Without);
        self.tasks(out);
    }

    /// The same two, which try those of each of `modules`, from the last to the first. They refuse a CPU at once.
    pub fn dispatch(&self, out: &mut String, modules: &[String]) {
        let run = (self.run_signature(), self.options.threads.map_or("run(at)", |_| "run(at, parallel_for)"));
        for (signature, call) in self.stateful.then(|| (RESET.into(), "reset(at)")).into_iter().chain([run]) {
            put!(out, "{signature} {{");
            for module in modules[1..].iter().rev() {
                put!(out, "    match {module}::{call} {{\n        Err(Error::UnsupportedCpu) => {{}}");
                put!(out, "        outcome => return outcome,\n    }}");
            }
            put!(out, "    {}::{call}\n}}\n", modules[0]);
        }
    }

    fn run_signature(&self) -> String {
        let parallel_for = self.options.threads.map_or("", |_| ", parallel_for: &mut ParallelFor<'_>");
        format!("pub unsafe fn run(at: &Buffers{parallel_for}) -> Result<(), Error>")
    }

    pub fn run(&self, out: &mut String, laps: Laps) {
        put!(out, "{} {{\n    check_cpu()?;\n    let arena = at.arena;", self.run_signature());
        self.stages(out, &self.linked.run, 1, laps);
        put!(out, "    Ok(())\n}}\n");
    }

    fn tasks(&self, out: &mut String) {
        for call in split_calls(self.linked) {
            let turn =
                band_entry(self.linked, call).map(|entry| format!(", turn: &[{}]", element_name(entry)));
            let parameters =
                format!("at: &Buffers{}, task: usize, part: usize", turn.as_deref().unwrap_or(""));
            put!(out, "pub unsafe fn task_{}({parameters}) -> Result<(), Error> {{", call.kernel);
            turn.iter().for_each(|_| put!(out, "    let turn = turn.as_ptr();"));
            let result = if can_fail(self.linked, call) { "" } else { ";\n    Ok(())" };
            put!(out, "    let arena = at.arena;\n    {}{result}\n}}\n", self.call(call));
        }
    }

    fn stages(&self, out: &mut String, stages: &[Stage<Calls, Address>], depth: usize, laps: Laps) {
        let indent = "    ".repeat(depth);
        let flag = |condition: &Address| format!("*{}.cast::<u8>()", self.address(condition));
        for stage in stages {
            match stage {
                Stage::Run(Calls { calls, band_calls }) => {
                    let lines = match band_calls {
                        Some(band_calls) => self.band_calls(calls, band_calls, laps),
                        None => self.statements(&calls[0], laps),
                    };
                    lines.iter().for_each(|line| put!(out, "{indent}{line}"));
                }
                Stage::If { condition, then, otherwise } => {
                    put!(out, "{indent}if {} != 0 {{", flag(condition));
                    self.stages(out, then, depth + 1, laps);
                    if !otherwise.is_empty() {
                        put!(out, "{indent}}} else {{");
                        self.stages(out, otherwise, depth + 1, laps);
                    }
                    put!(out, "{indent}}}");
                }
                Stage::While { test, condition, body } => {
                    put!(out, "{indent}loop {{");
                    self.stages(out, test, depth + 1, laps);
                    put!(out, "{indent}    if {} == 0 {{ break; }}", flag(condition));
                    self.stages(out, body, depth + 1, laps);
                    put!(out, "{indent}}}");
                }
            }
        }
    }

    /// A loop through the table that says which kernel takes which band next.
    fn band_calls(&self, calls: &[Call], BandTable { table, ty }: &BandTable, laps: Laps) -> Vec<String> {
        let body = |call: &Call, indent: &str| {
            let next = format!("turn = turn.add({});", 1 + call.slots);
            Vec::from_iter(
                self.statements(call, laps).iter().chain([&next]).map(|line| format!("{indent}{line}")),
            )
        };
        let mut lines = vec![
            format!("let mut turn = {}.cast::<{}>();", self.address(table), element_name(ty.element)),
            format!("let end = turn.add({});", ty.count()),
            "while turn < end {".into(),
        ];
        if let [call] = calls {
            lines.extend(body(call, "    "));
        } else {
            lines.push("    match *turn {".into());
            for (index, call) in calls.iter().enumerate() {
                let pattern = if index + 1 < calls.len() { index.to_string() } else { "_".into() };
                lines.push(format!("        {pattern} => {{"));
                lines.extend(body(call, "            "));
                lines.push("        }".into());
            }
            lines.push("    }".into());
        }
        lines.push("}".into());
        lines
    }

    fn statements(&self, call: &Call, laps: Laps) -> Vec<String> {
        let Call { kernel, tasks, parts, slots, .. } = call;
        let mut lines = vec![format!("// {}", caption(call))];
        if *tasks == 1 {
            lines.push(format!("{}{};", self.call(call), if can_fail(self.linked, call) { "?" } else { "" }));
        } else {
            lines.extend(
                (*slots > 0)
                    .then(|| format!("let entry = core::slice::from_raw_parts(turn, {});", 1 + slots)),
            );
            let run = format!("task_{kernel}(at{}, task, part)", if *slots > 0 { ", entry" } else { "" });
            lines.push(format!("split::<{tasks}>(parallel_for, {}, &|task, part| {run})?;", parts / tasks));
        }
        lines.extend((laps == Laps::With).then(|| format!("{}_lap({kernel});", self.options.name)));
        lines
    }

    fn call(&self, call: &Call) -> String {
        let addresses = call.arguments.iter().map(|argument| format!("{}.cast()", self.address(argument)));
        let arguments: Vec<String> =
            addresses.chain((call.tasks > 1).then(|| "part as isize".into())).collect();
        format!("{}({})", function_name(self.linked, call.function), arguments.join(", "))
    }

    /// A pointer of any type.
    fn address(&self, address: &Address) -> String {
        let base = match address.region {
            Region::Input(index) => format!("at.input_{index}"),
            Region::Output(index) => format!("at.output_{index}"),
            Region::Constant(index) if let Some(file) = self.weights => {
                format!("at.weights.add({})", file.offsets[index])
            }
            Region::Constant(index) => format!("(&raw const DATA_{index})"),
            Region::Arena => "arena".into(),
        };
        let motion = match address.motion {
            Motion::Nothing => None,
            Motion::PerTask(pitch) => Some(format!(".byte_add(task * {pitch})")),
            Motion::Slot(slot) => Some(format!(".wrapping_byte_offset(*turn.add({}) as isize)", 1 + slot)),
        };
        let start =
            (address.byte_offset != 0).then(|| format!(".wrapping_byte_add({})", address.byte_offset));
        [base].into_iter().chain(start).chain(motion).collect()
    }
}

pub fn pointer_type(edge: &Edge) -> String {
    format!("*{} {}", if edge.is_input { "const" } else { "mut" }, element_name(edge.ty.element))
}
