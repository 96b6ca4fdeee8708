//! Branches, loops and variables.

use tosaka_ir::{Node, Op, Value};

use super::stored::only_users;
use super::{PlannedKernel, Planner, Stage, plan_graph};
use crate::backend::view::{Storage, View};

impl Planner<'_, '_> {
    pub(super) fn control(&mut self, node: &Node) {
        let operands: Vec<View> = node.operands.iter().map(|&operand| self.view(operand)).collect();
        let mut results = self.temporaries(&node.results);
        match &node.op {
            // A later write must not change the value, so it is a copy and not a view.
            Op::VariableRead(access) => self.copy(&self.variable(&access.name), &results[0], Some(node)),
            Op::VariableWrite(access) => self.copy(&operands[0], &self.variable(&access.name), Some(node)),
            Op::CondIf => {
                let [then, otherwise] = [0, 1]
                    .map(|region| plan_graph(self.shared, &node.regions[region], &operands[1..], &results));
                self.stages.push(Stage::If { condition: operands[0].clone(), then, otherwise });
            }
            _ => self.while_loop(node, &operands, &mut results),
        }
        for (result, view) in node.results.iter().zip(results) {
            self.views[result.index()] = Some(view);
        }
    }

    /// The body writes to buffers of its own, since it may still need the old values of what it carries. A value
    /// that it only passes on stays where it is, and one that it only scatters into changes in place.
    fn while_loop(&mut self, node: &Node, first: &[View], carried: &mut [View]) {
        let (test, body) = (&node.regions[0], &node.regions[1]);
        let (only_users, mut changing) = (only_users(body), body.clone());
        let (mut next, mut moves) = (Vec::new(), Vec::new());
        changing.outputs.clear();
        for (index, (&old, &new)) in body.inputs().iter().zip(&body.outputs).enumerate() {
            if old == new && first[index].access.is_contiguous() {
                carried[index] = first[index].clone();
            }
            self.copy(&first[index], &carried[index], Some(node));
            if old == new {
                continue;
            }
            let is_in_place = only_users[old.index()].is_some_and(|user| {
                user.op == Op::Scatter && user.operands[0] == old && user.result() == new
            });
            let mut home = carried[index].clone();
            if !is_in_place {
                home = self.shared.temporary(body.ty(new));
                moves.push(Stage::Run(PlannedKernel::copy(&home, &carried[index], Some(node))));
            }
            changing.outputs.push(new);
            next.push(home);
        }
        let condition = self.shared.temporary(test.ty(test.outputs[0]));
        let test = plan_graph(self.shared, test, carried, std::slice::from_ref(&condition));
        let mut body = plan_graph(self.shared, &changing, carried, &next);
        body.extend(moves);
        self.stages.push(Stage::While { test, condition, body });
    }

    fn temporaries(&mut self, values: &[Value]) -> Vec<View> {
        values.iter().map(|&value| self.shared.temporary(self.graph.ty(value))).collect()
    }

    fn variable(&self, name: &str) -> View {
        let variables = &self.shared.program.variables;
        let index = variables
            .iter()
            .position(|variable| variable.name == name)
            .expect("the verifier found the variable");
        View::whole(Storage::State(index), &variables[index].ty)
    }
}
