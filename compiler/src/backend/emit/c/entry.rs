//! The entry points, which call the kernels in order, and the tasks that they hand to a parallel-for.

use tosaka_ir::Program;

use super::expr::type_name;
use super::header::{Parameter, buffers, declare, memory, parallel_parameters, pass, reset_signature};
use super::weights::{Constant, Placed};
use super::{cpu, put, scalar_name};
use crate::backend::code::Expr;
use crate::backend::emit::{Laps, band_entry, can_fail, caption, most_balanced_tasks, split_calls};
use crate::backend::link::{Address, BandTable, Call, Calls, Linked, Motion, Region};
use crate::backend::plan::Stage;
use crate::backend::{Options, Status};

pub struct Entries<'a> {
    pub program: &'a Program,
    pub linked: &'a Linked,
    pub options: &'a Options,
    /// What its private names start with.
    pub prefix: String,
    pub functions: Vec<String>,
    pub constants: &'a [Constant],
    /// They all give true on a CPU that has the target's instructions.
    pub cpu_tests: Vec<String>,
}

impl Entries<'_> {
    /// The header's entry points, for a model that has no other variant.
    pub fn public(&self, out: &mut String) {
        if self.is_stateful() {
            self.public_reset(out, |out| self.stages(out, &self.linked.reset, 1, Laps::Without));
        }
        self.tasks(out);
        self.public_run(out, |out| self.body(out, Laps::Without));
    }

    /// `PREFIX_reset` and `PREFIX_run`, which check nothing, for the entry points of a bundle to choose from.
    pub fn private(&self, out: &mut String) {
        if self.is_stateful() {
            put!(out, "\nstatic void {}_reset({}) {{", self.prefix, declare(&memory(self.options)));
            memory(self.options).iter().for_each(|(_, name)| put!(out, "  (void){name};"));
            self.stages(out, &self.linked.reset, 1, Laps::Without);
            put!(out, "}}");
        }
        self.tasks(out);
        put!(out, "\nstatic int {}_run({}) {{", self.prefix, declare(&self.run_parameters()));
        self.run_parameters().iter().for_each(|(_, name)| put!(out, "  (void){name};"));
        self.body(out, Laps::Without);
        put!(out, "}}");
    }

    /// One more entry point, to follow the others. It calls `NAME_lap` with each kernel's number when that is done.
    pub fn timed(&self) -> String {
        let mut out = format!("\nvoid {}_lap(int kernel);\n", self.options.name);
        self.checked_run(&mut out, "run_timed", |out| self.body(out, Laps::With));
        out
    }

    pub fn is_stateful(&self) -> bool {
        !self.program.variables.is_empty()
    }

    /// Those of the entry point that does the work, which with threads is the parallel one.
    pub fn run_parameters(&self) -> Vec<Parameter> {
        let parallel = self.options.threads.iter().flat_map(|_| parallel_parameters(&self.options.name));
        buffers(self.program, self.options).into_iter().chain(parallel).collect()
    }

    /// The header's reset, which checks the weights and the CPU before its `body`.
    pub fn public_reset(&self, out: &mut String, body: impl FnOnce(&mut String)) {
        let guard = Placed::guard(self.options);
        put!(out, "\n{} {{", reset_signature(self.options));
        guard.iter().for_each(|guard| put!(out, "  {guard}"));
        if let Some(unsupported) = cpu::unsupported(&self.cpu_tests) {
            let status = format!(" {}_{}", self.options.name.to_uppercase(), Status::UnsupportedCpu.name());
            put!(out, "  if ({unsupported}) return{};", if guard.is_some() { &status } else { "" });
        }
        body(out);
        put!(out, "{}}}", if guard.is_some() { "  return 0;\n" } else { "" });
    }

    /// The header's ways to run the model, likewise.
    pub fn public_run(&self, out: &mut String, body: impl FnOnce(&mut String)) {
        let (name, buffers) = (&self.options.name, buffers(self.program, self.options));
        self.checked_run(out, self.options.threads.map_or("run", |_| "run_parallel"), body);
        if self.options.threads.is_some() {
            put!(out, "\nint {name}_run({}) {{", declare(&buffers));
            put!(out, "  return {name}_run_parallel({}, NULL, NULL);\n}}", pass(&buffers));
        }
    }

    fn checked_run(&self, out: &mut String, suffix: &str, body: impl FnOnce(&mut String)) {
        let (name, upper) = (&self.options.name, self.options.name.to_uppercase());
        put!(out, "\nint {name}_{suffix}({}) {{", declare(&self.run_parameters()));
        let inputs = (0..self.program.inputs.len()).map(|index| format!(" (void)input_{index};"));
        put!(out, "  (void)arena;{}", inputs.collect::<String>());
        Placed::guard(self.options).iter().for_each(|guard| put!(out, "  {guard}"));
        if let Some(unsupported) = cpu::unsupported(&self.cpu_tests) {
            put!(out, "  if ({unsupported}) return {upper}_{};", Status::UnsupportedCpu.name());
        }
        body(out);
        put!(out, "}}");
    }

    fn body(&self, out: &mut String, laps: Laps) {
        let prefix = &self.prefix;
        if !split_calls(self.linked).is_empty() {
            let shares = most_balanced_tasks(self.linked).map_or("", |_| ", {{0}}");
            let buffers = pass(&buffers(self.program, self.options));
            put!(out, "  struct {prefix}_work work = {{{buffers}, {{0}}, NULL{shares}}};");
            put!(out, "  if (!parallel_for) parallel_for = {prefix}_in_order;");
        } else if self.options.threads.is_some() {
            put!(out, "  (void)parallel_for; (void)context;");
        }
        self.stages(out, &self.linked.run, 1, laps);
        put!(out, "  return 0;");
    }

    /// A task finds everything in one structure that seldom changes, so it stays in every CPU's cache.
    fn tasks(&self, out: &mut String) {
        let (name, prefix, calls) = (&self.options.name, &self.prefix, split_calls(self.linked));
        if calls.is_empty() {
            return;
        }
        put!(out, "\nstruct {prefix}_work {{");
        buffers(self.program, self.options).iter().for_each(|(ty, buffer)| put!(out, "  {ty}{buffer};"));
        put!(out, "  int status[{}_THREADS];\n  const void *turn;", name.to_uppercase());
        match most_balanced_tasks(self.linked) {
            Some(tasks) => {
                put!(out, "  struct {{ int taken __attribute__((aligned(128))); }} shares[{tasks}];\n}};");
                put!(out, "{}", include_str!("claim.c").replace('$', prefix));
            }
            None => put!(out, "}};\n"),
        }
        put!(
            out,
            "static void {prefix}_in_order(void *context, {name}_task *task, void *work, int count) {{"
        );
        put!(out, "  (void)context;\n  for (int index = 0; index < count; index++) task(work, index);\n}}");
        for call in calls {
            put!(out, "\nstatic void {prefix}_task_{}(void *shared, int task) {{", call.kernel);
            put!(out, "  struct {prefix}_work *work = (struct {prefix}_work *)shared;");
            let text = self.call(call, "work->");
            if let Some(entry) = band_entry(self.linked, call).map(scalar_name) {
                put!(out, "  const {entry} *turn = (const {entry} *)work->turn;");
            }
            if call.parts > call.tasks {
                let claim = format!(
                    "{prefix}_claim(work, task, &passed, {}, {})",
                    call.tasks,
                    call.parts / call.tasks
                );
                put!(out, "  for (int part, passed = 0; (part = {claim}) >= 0;)\n    {text};\n}}");
            } else if can_fail(self.linked, call) {
                put!(out, "  int status = {text};\n  if (status) work->status[task] = status;\n}}");
            } else {
                put!(out, "  {text};\n}}");
            }
        }
    }

    fn stages(&self, out: &mut String, stages: &[Stage<Calls, Address>], depth: usize, laps: Laps) {
        let indent = "  ".repeat(depth);
        let holds = |condition: &Address| format!("*(const uint8_t *){}", self.address(condition, ""));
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
                    put!(out, "{indent}if ({}) {{", holds(condition));
                    self.stages(out, then, depth + 1, laps);
                    put!(out, "{indent}}} else {{");
                    self.stages(out, otherwise, depth + 1, laps);
                    put!(out, "{indent}}}");
                }
                Stage::While { test, condition, body } => {
                    put!(out, "{indent}for (;;) {{");
                    self.stages(out, test, depth + 1, laps);
                    put!(out, "{indent}  if (!{}) break;", holds(condition));
                    self.stages(out, body, depth + 1, laps);
                    put!(out, "{indent}}}");
                }
            }
        }
    }

    /// A loop through the table that says which kernel takes which band next.
    fn band_calls(&self, calls: &[Call], BandTable { table, ty }: &BandTable, laps: Laps) -> Vec<String> {
        let (entry, table, count) = (scalar_name(ty.element), self.address(table, ""), ty.count());
        let mut lines = vec![
            format!(
                "for (const {entry} *turn = (const {entry} *){table}, *end = turn + {count}; turn < end;) {{"
            ),
            "  switch (turn[0]) {".into(),
        ];
        for (index, call) in calls.iter().enumerate() {
            lines.push(if index + 1 < calls.len() {
                format!("  case {index}:")
            } else {
                "  default:".into()
            });
            let next = [format!("turn += {};", 1 + call.slots), "break;".into()];
            lines.extend(
                self.statements(call, laps).into_iter().chain(next).map(|line| format!("    {line}")),
            );
        }
        lines.extend(["  }".into(), "}".into()]);
        lines
    }

    fn statements(&self, call: &Call, laps: Laps) -> Vec<String> {
        let (name, Call { kernel, tasks, .. }) = (&self.options.name, call);
        let mut lines = vec![format!("/* {} */", caption(call))];
        lines.extend((*tasks > 1 && call.slots > 0).then(|| "work.turn = turn;".into()));
        if call.parts > *tasks {
            lines.push(format!("for (int i = 0; i < {tasks}; i++) work.shares[i].taken = 0;"));
        }
        lines.push(match (tasks, can_fail(self.linked, call)) {
            (1, false) => format!("{};", self.call(call, "")),
            (1, true) => format!("{{ int status = {}; if (status) return status; }}", self.call(call, "")),
            _ => format!("parallel_for(context, {}_task_{kernel}, &work, {tasks});", self.prefix),
        });
        if *tasks > 1 && can_fail(self.linked, call) {
            // The first task's failure is the one that a single thread would have met.
            lines.push(format!(
                "for (int i = 0; i < {tasks}; i++) if (work.status[i]) return work.status[i];"
            ));
        }
        lines.extend((laps == Laps::With).then(|| format!("{name}_lap({kernel});")));
        lines
    }

    /// `scope` comes before the name of each of the caller's buffers.
    fn call(&self, call: &Call, scope: &str) -> String {
        let (function, _) = self.linked.functions.get_index(call.function).expect("a linked function");
        let typed = |(argument, parameter): (_, &Expr)| {
            format!("({}){}", type_name(parameter.ty()), self.address(argument, scope))
        };
        let addresses = call.arguments.iter().zip(&function.parameters).map(typed);
        let part = if call.parts > call.tasks { "part" } else { "task" };
        let arguments: Vec<String> = addresses.chain((call.tasks > 1).then(|| part.into())).collect();
        format!("{}({})", self.functions[call.function], arguments.join(", "))
    }

    /// An untyped pointer, or one to the region's own type.
    fn address(&self, address: &Address, scope: &str) -> String {
        let mut start = address.byte_offset;
        let (base, qualifier) = match address.region {
            Region::Input(index) => (format!("{scope}input_{index}"), "const "),
            Region::Output(index) => (format!("{scope}output_{index}"), ""),
            Region::Constant(index) => match &self.constants[index] {
                Constant::Array(array) => (array.clone(), "const "),
                Constant::InFile(offset) => {
                    start += offset;
                    (format!("{scope}weights"), "const ")
                }
            },
            Region::Arena => (format!("{scope}arena"), ""),
        };
        let offset = match (start, address.motion) {
            (0, Motion::Nothing) => return base,
            (offset, Motion::Nothing) => offset.to_string(),
            (offset, Motion::PerTask(pitch)) => format!("{offset} + (ptrdiff_t)task * {pitch}"),
            (offset, Motion::Slot(slot)) => format!("{offset} + turn[{}]", 1 + slot),
        };
        format!("({qualifier}void *)(({qualifier}char *){base} + {offset})")
    }
}
