//! The page around the sections, and the policy that lets it load and run nothing but its own two files.

use std::sync::LazyLock;

use sha2::{Digest, Sha256};

use super::html::{Element, element, note};
use super::{Subject, arena, graph, kernels, rules, summary};

// A browser hashes these with plain line feeds, whatever the checkout has.
static STYLE: LazyLock<String> = LazyLock::new(|| include_str!("page.css").replace('\r', ""));
static SCRIPT: LazyLock<String> = LazyLock::new(|| include_str!("page.js").replace('\r', ""));

pub fn of(subject: &Subject) -> String {
    let sections = [
        ("summary", "Summary", summary::section(subject)),
        ("arena", "Arena", arena::section(subject)),
        ("kernels", "Kernels", kernels::section(subject)),
        ("graphs", "Graphs", graph::section(subject)),
        ("rules", "Rules", rules::section(subject)),
    ];
    let model = summary::model_name(subject);
    let links = sections.iter().map(|(id, title, _)| element("a").with("href", format!("#{id}")).text(title));
    let header = element("header").child(element("h1").text(&model)).child(element("nav").children(links));
    let section = |(id, title, content): (&str, &str, Vec<Element>)| {
        element("section").with("id", id).child(element("h2").text(title)).children(content)
    };
    let body = element("body")
        .child(header)
        .child(element("main").children(sections.map(section)))
        .child(element("footer").child(note(concat!("Written by tosaka ", env!("CARGO_PKG_VERSION"), "."))))
        .child(element("script").code(&SCRIPT));
    let mut page = String::from("<!doctype html>\n");
    element("html").with("lang", "en").child(head(&model)).child(body).write(&mut page);
    page + "\n"
}

fn head(model: &str) -> Element {
    let [style, script] = [&*STYLE, &*SCRIPT].map(|code| base64(&Sha256::digest(code)));
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; base-uri 'none'; form-action 'none'"
    );
    element("head")
        .child(element("meta").with("charset", "utf-8"))
        .child(element("meta").with("http-equiv", "Content-Security-Policy").with("content", policy))
        .child(
            element("meta").with("name", "viewport").with("content", "width=device-width, initial-scale=1"),
        )
        .child(element("title").text(format!("{model}: tosaka report")))
        .child(element("style").code(&STYLE))
}

fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digits = |group: &[u8]| {
        let bits =
            group.iter().zip([16, 8, 0]).fold(0, |bits, (&byte, shift)| bits | usize::from(byte) << shift);
        [0, 1, 2, 3].map(|at| if at <= group.len() { DIGITS[bits >> (18 - 6 * at) & 63].into() } else { '=' })
    };
    bytes.chunks(3).flat_map(digits).collect()
}
