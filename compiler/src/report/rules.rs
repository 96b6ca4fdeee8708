//! The rules that fired, and what became of the ops that they touched.

use std::cmp::Reverse;

use super::html::{Element, element, note};
use super::table::{self, Column, omission, remark, table};
use super::words::{counted, grouped, joined, listed};
use super::{MOST_ITEMS, Subject, places};
use crate::{Decision, Explanation, Form, Outcome};

/// How many ops, or kernels of a form, a cell names.
const MOST_NAMED: usize = 8;

pub fn section(Subject { explanation, .. }: &Subject) -> Vec<Element> {
    let mut section = vec![element("p").text(format!(
        "A rule adds an equal form of what it matches, and the target's costs choose between the forms. Rewriting \
         stopped because {}.",
        explanation.stop.reason()
    ))];
    section.push(fired(explanation));

    let is_plain = |decision: &&Decision| {
        decision.outcome == Outcome::Computed
            && decision.chosen.rules.is_empty()
            && decision.runner_up.is_none()
    };
    let (plain, others): (Vec<_>, Vec<_>) = explanation.decisions.iter().partition(is_plain);
    section.push(element("h3").text("Decisions"));
    section.extend(omission(MOST_ITEMS, others.len(), "decisions", "the first"));
    if !others.is_empty() {
        let columns = [
            Column::Position("#"),
            Column::Text("Ops before"),
            Column::Text("Chosen"),
            Column::Amount("Cost"),
            Column::Text("Runner-up"),
        ];
        section.push(table(
            "decision-table",
            &columns,
            others.into_iter().take(MOST_ITEMS).enumerate().map(decision),
            None,
        ));
    }
    let kept = counted(plain.iter().map(|decision| decision.sources.len()).sum(), "op");
    section.push(note(format!(
        "Not listed: {kept} that stayed, with no other form on offer. Costs are estimated cycles."
    )));
    section
}

fn fired(explanation: &Explanation) -> Element {
    let mut rules: Vec<_> = tosaka_passes::rules()
        .filter_map(|rule| {
            let used = explanation
                .decisions
                .iter()
                .filter(|decision| decision.chosen.rules.contains(&rule.name))
                .count();
            let found = explanation.found.get(rule.name).copied().unwrap_or(0);
            (found + used > 0).then_some((rule, found, used))
        })
        .collect();
    if rules.is_empty() {
        return element("p").text("No rule fired.");
    }
    rules.sort_by_key(|&(_, found, used)| Reverse((used, found)));
    let rows =
        rules.into_iter().map(|(rule, found, used)| {
            // A description is Markdown, in which every other part between backticks is code.
            let parts = rule.description.split('`').enumerate();
            let description =
                parts.map(|(index, part)| element(if index % 2 == 0 { "span" } else { "code" }).text(part));
            element("tr")
                .child(element("td").class("whole").child(element("code").text(rule.name)))
                .children([table::number(found), table::number(used), element("td").children(description)])
        });
    let columns = [
        Column::Text("Rule"),
        Column::Amount("Fired"),
        Column::Amount("In chosen forms"),
        Column::Text("What it says"),
    ];
    table("rule-table", &columns, rows, None)
}

fn decision((index, Decision { sources, outcome, chosen, runner_up }): (usize, &Decision)) -> Element {
    let locations: Vec<_> = sources.iter().filter_map(|source| source.location.clone()).collect();
    let (ops, place) =
        (listed(sources.iter().map(|source| source.name), MOST_NAMED), places::several(&locations));
    let became = match outcome {
        Outcome::Computed if chosen.rules.is_empty() => "kept".into(),
        Outcome::Computed => kernels(chosen),
        Outcome::Folded => "computed at compile time".into(),
        Outcome::Reused => "equal to an earlier value".into(),
        Outcome::Unused => "unused".into(),
    };
    let other = match runner_up {
        Some(form) => table::text(format!("{}, at {}", kernels(form), grouped(form.cost))).children(by(form)),
        None => element("td"),
    };
    element("tr")
        .with("data-places", places::keys(&locations))
        .with("data-title", format!("decision {index}: {ops}"))
        .with("data-details", format!("{place}: {became}"))
        .children([table::number(index), table::name(ops).child(remark(place))])
        .children([table::text(became).children(by(chosen)), table::number(chosen.cost), other])
}

fn kernels(form: &Form) -> String {
    listed(form.kernels.iter().map(|ops| joined(ops, " + ")), MOST_NAMED)
}

fn by(form: &Form) -> Option<Element> {
    (!form.rules.is_empty()).then(|| remark(format!("by {}", joined(&form.rules, ", "))))
}
