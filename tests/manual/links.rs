//! Links between the pages, and to the files of the checkout.

use std::path::Path;

use super::page::Page;
use super::{ROOT, assert_no_faults, pages};

#[test]
fn every_link_leads_somewhere() {
    let pages = pages();
    let mut faults = Vec::new();
    for page in &pages {
        for (line, link) in page.links().filter(|(_, link)| !link.contains("://")) {
            if let Err(fault) = follow(&pages, page, link) {
                faults.push(format!("{}: {link}: {fault}", page.place(line)));
            }
        }
    }
    assert_no_faults(faults);
}

fn follow(pages: &[Page], from: &Page, link: &str) -> Result<(), &'static str> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { from.path.clone() } else { from.path.parent().unwrap().join(file) };
    let resolve = |path: &Path| Path::new(ROOT).join(path).canonicalize().map_err(|_| "no such file");
    let target = resolve(&path)?;
    let page = pages.iter().find(|page| resolve(&page.path).as_ref() == Ok(&target));
    let is_found = anchor.is_empty() || page.is_some_and(|page| page.anchors().any(|name| name == anchor));
    is_found.then_some(()).ok_or("no such heading")
}

#[test]
fn the_readme_lists_every_page() {
    let pages = pages();
    let is_listed = |page: &Page| {
        let link = format!("]({})", page.path.display());
        pages[0].prose.iter().any(|(_, row)| row.starts_with("| ") && row.contains(&link))
    };
    let unlisted = pages.iter().filter(|page| {
        let folder = page.path.parent().unwrap_or(&page.path);
        ["docs", "docs/guides"].iter().any(|listed| folder == *listed) && !is_listed(page)
    });
    assert_no_faults(unlisted.map(|page| format!("the README's table lacks {}", page.path.display())));
}
