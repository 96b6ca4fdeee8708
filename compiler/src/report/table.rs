//! Tables, which the script makes sortable.

use std::fmt::Display;

use super::html::{Element, element, note};
use super::words::grouped;

#[derive(Clone, Copy)]
pub enum Column {
    Text(&'static str),
    /// Sorts from the greatest at first.
    Amount(&'static str),
    /// Sorts from the least at first.
    Position(&'static str),
}

/// The first column is the one that the rows are in the order of, if it is a position.
pub fn table(
    id: &'static str,
    columns: &[Column],
    rows: impl Iterator<Item = Element>,
    totals: Option<Element>,
) -> Element {
    let heading = |(index, column): (usize, &Column)| {
        let (class, title) = match *column {
            Column::Text(title) => ("text", title),
            Column::Amount(title) => ("number amount", title),
            Column::Position(title) => ("number", title),
        };
        let order = (index == 0 && matches!(column, Column::Position(_))).then_some("ascending");
        element("th").with("scope", "col").class(class).with_some("aria-sort", order).text(title)
    };
    let table = element("table")
        .with("id", id)
        .child(element("thead").child(element("tr").children(columns.iter().enumerate().map(heading))))
        .child(element("tbody").children(rows))
        .children(totals.map(|totals| element("tfoot").child(totals)));
    element("div").class("scroll rows").child(table)
}

pub fn text(text: impl Display) -> Element {
    element("td").text(text)
}

/// For names from the model, which may be long and have no spaces.
pub fn name(text: impl Display) -> Element {
    element("td").class("name").text(text)
}

pub fn number(value: impl Display + Copy) -> Element {
    shown_as(value, grouped(value))
}

/// A cell that sorts by `value`.
pub fn shown_as(value: impl Display, text: impl Display) -> Element {
    element("td").class("number").with("data-value", value).text(text)
}

/// A line of small print in a cell.
pub fn remark(text: impl Display) -> Element {
    element("small").text(text)
}

/// Says that only `shown` of `all` things are there, and `which`.
pub fn omission(shown: usize, all: usize, things: &str, which: &str) -> Option<Element> {
    let text = format!("Only {} of the {} {things} are shown: {which}.", grouped(shown), grouped(all));
    (shown < all).then(|| note(text).with("role", "note"))
}
