//! From a graph to a list of kernels: which ops share a loop, and which buffers they read and write.

mod control;
mod group;
mod layout;
mod operands;
mod placement;
mod ranges;
mod routine;
mod row_groups;
mod runs;
mod stage;
mod stored;
mod unsigned;

use std::collections::HashMap;

pub use stage::Stage;
use tosaka_ir::{Graph, Location, Node, Op, OpKind, Program, Scalar, TensorType, Value, Variable};

use super::Options;
use super::code::machine_type;
use super::code::range::Range;
use super::cost::inputs::CostInputs;
use super::external::External;
use super::formula::{Formula, Id};
use super::fusion::Role;
use super::kernels::{Kernel, RowGroup};
use super::target::Isa;
use super::view::{Storage, View};

pub struct Plan {
    pub stages: Vec<Stage<PlannedKernel>>,
    /// Gives the variables their first values.
    pub reset: Vec<Stage<PlannedKernel>>,
    /// The bytes of each [`Storage::Temporary`].
    pub temporaries: Vec<usize>,
}

/// A kernel, and the ops that it stands for.
pub struct PlannedKernel {
    pub row_group: RowGroup,
    pub ops: Vec<(OpKind, Location)>,
    pub cost_inputs: CostInputs,
}

pub fn plan(program: &Program, options: &Options, externals: &[External]) -> Plan {
    let (isa, saves_code) = (options.target.isa(), options.saves_code());
    let graph = &program.graph;
    let mut shared =
        Shared { program, externals, saves_code, isa, width: isa.width(), temporaries: Vec::new() };
    let ports = |values: &[Value], source: fn(usize) -> Storage| -> Vec<View> {
        values.iter().enumerate().map(|(index, &value)| View::whole(source(index), graph.ty(value))).collect()
    };
    let (mut stages, mut inputs) = (Vec::new(), ports(graph.inputs(), Storage::Input));
    // Kernels leave out checks by the ranges of types, and a caller's bytes may hold more than a narrow type does.
    for input in inputs.iter_mut().filter(|input| !input.element.fills_its_bytes()) {
        let checked = shared.temporary(&TensorType::new(&[input.count()], input.element));
        stages.push(Stage::Run(PlannedKernel::narrow(input, &checked)));
        *input = checked;
    }
    stages.extend(plan_graph(&mut shared, graph, &inputs, &ports(&graph.outputs, Storage::Output)));

    let first_value = |(index, variable): (usize, &Variable)| {
        let initial = View::constant(&variable.first_value());
        Stage::Run(PlannedKernel::copy(&initial, &View::whole(Storage::State(index), &variable.ty), None))
    };
    Plan {
        stages: row_groups::join(stages),
        reset: program.variables.iter().enumerate().map(first_value).collect(),
        temporaries: shared.temporaries,
    }
}

/// What a graph has in common with its regions.
struct Shared<'a> {
    program: &'a Program,
    externals: &'a [External],
    saves_code: bool,
    isa: &'static dyn Isa,
    /// The number of 32-bit lanes in the target's vectors.
    width: usize,
    temporaries: Vec<usize>,
}

impl Shared<'_> {
    fn temporary(&mut self, ty: &TensorType) -> View {
        self.temporaries.push(ty.bytes());
        View::whole(Storage::Temporary(self.temporaries.len() - 1), ty)
    }
}

/// Plans one graph, node by node.
struct Planner<'a, 'b> {
    shared: &'a mut Shared<'b>,
    graph: &'a Graph,
    /// Where each value is. A value that is only ever computed inside a kernel has no view.
    views: Vec<Option<View>>,
    /// Where each value would best be written.
    homes: Vec<Option<View>>,
    /// Whether each value would best be written as [`unsigned`] bytes. Its view tells whether it was.
    wants_unsigned: Vec<bool>,
    ranges: HashMap<Value, Range>,
    stages: Vec<Stage<PlannedKernel>>,
}

fn plan_graph(
    shared: &mut Shared,
    graph: &Graph,
    inputs: &[View],
    outputs: &[View],
) -> Vec<Stage<PlannedKernel>> {
    let stored = stored::stored_values(graph, shared.saves_code);
    let homes = placement::homes(shared, graph, outputs);
    let mut planner = Planner {
        wants_unsigned: unsigned::wanted(graph, shared.isa),
        shared,
        graph,
        views: vec![None; graph.value_count()],
        homes,
        ranges: HashMap::new(),
        stages: Vec::new(),
    };
    for (input, view) in graph.inputs().iter().zip(inputs) {
        planner.views[input.index()] = Some(view.clone());
    }
    for node in graph.nodes() {
        match (&node.op, stored::role(graph, node)) {
            (Op::Const(constant), _) => {
                planner.views[node.result().index()] = Some(View::constant(&constant.values))
            }
            (_, Role::Alias) => {
                planner.views[node.result().index()] = planner.views[node.operands[0].index()].clone()
            }
            (Op::Fft2d(_) | Op::Rfft2d | Op::Custom(_), _) => planner.routine(node),
            (_, Role::Control) => planner.control(node),
            _ if !stored[node.result().index()] => {}
            (_, Role::Layout) => planner.layout(node),
            _ => planner.group(node),
        }
    }
    for (&output, view) in graph.outputs.iter().zip(outputs) {
        planner.copy(&planner.view(output), view, graph.producer(output));
    }
    planner.stages
}

impl Planner<'_, '_> {
    fn view(&self, value: Value) -> View {
        self.views[value.index()].clone().expect("fusion stores every value that is read from memory")
    }

    fn is_raised(&self, value: Value) -> bool {
        self.graph.ty(value).element == Scalar::I8 && self.view(value).element == Scalar::U8
    }

    fn copy(&mut self, from: &View, to: &View, cause: Option<&Node>) {
        if from != to {
            self.stages.push(Stage::Run(PlannedKernel::copy(from, to, cause)));
        }
    }
}

impl PlannedKernel {
    /// A kernel that copies, or converts between float types. It is counted under the op that is its `cause`.
    pub fn copy(from: &View, to: &View, cause: Option<&Node>) -> Self {
        let mut formula = Formula::new(from.count());
        let value = formula.load(from.clone());
        Self::storing(formula, value, from, to, cause)
    }

    /// A kernel that casts whatever the bytes of `from` hold to its own type.
    fn narrow(from: &View, to: &View) -> Self {
        let (mut formula, stored) = (Formula::new(from.count()), machine_type(from.element));
        let bytes = formula.load(View { element: stored, ..from.clone() });
        let value = formula.apply(&Op::Cast, &[bytes], stored, from.element);
        Self::storing(formula, value, from, to, None)
    }

    fn storing(mut formula: Formula, value: Id, from: &View, to: &View, cause: Option<&Node>) -> Self {
        let root = formula.stored(value, to.element);
        Self {
            row_group: Kernel { anchor: None, formula, root, output: to.clone() }.into(),
            ops: cause.iter().map(|node| (node.op.kind(), node.location)).collect(),
            cost_inputs: CostInputs::copy(from, to),
        }
    }
}
