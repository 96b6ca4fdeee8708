// Adds sorting, zoom, search and selection to a page that is complete without them.
// Text from the model is only ever read from the page and put back as text.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const words = (text) => (text ? text.split(" ") : []);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function unmark(name) {
  for (const element of all(`.${name}`)) element.classList.remove(name);
}

// Scrolls the box around `element`, but not the page.
function center(element) {
  const box = element.closest(".scroll");
  const [inner, outer] = [element.getBoundingClientRect(), box.getBoundingClientRect()];
  const isAcross = element.matches("tr") || (inner.left >= outer.left && inner.right <= outer.right);
  box.scrollBy(
    isAcross ? 0 : (inner.left + inner.right - outer.left - outer.right) / 2,
    (inner.top + inner.bottom - outer.top - outer.bottom) / 2,
  );
}

function addSorting(table) {
  const headings = all("thead th", table);
  const rows = all("tbody tr", table);
  const collator = new Intl.Collator("en", { numeric: true });
  headings.forEach((heading, column) => {
    const isNumber = heading.matches(".number");
    const sort = () => {
      const order = heading.getAttribute("aria-sort");
      const descends = order ? order === "ascending" : heading.matches(".amount");
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
      const key = (cell) => (isNumber ? Number(cell.dataset.value) : cell.textContent);
      const compare = isNumber ? (a, b) => a - b : collator.compare;
      const keyed = rows.map((row) => [key(row.cells[column]), row]);
      keyed.sort(([a], [b]) => (descends ? compare(b, a) : compare(a, b)));
      table.tBodies[0].replaceChildren(...keyed.map(([, row]) => row));
      table.parentElement.scrollTop = 0;
    };
    heading.replaceChildren(make("button", { type: "button", onclick: sort }, heading.textContent));
  });
}

// Each label says at which widths of the picture it fits.
function addZoom(plot) {
  const box = plot.parentElement;
  const labels = all("[data-from]", plot);
  const fit = () => {
    const width = plot.getBoundingClientRect().width;
    for (const label of labels) {
      const { from, below = Infinity } = label.dataset;
      label.setAttribute("visibility", width >= Number(from) && width < Number(below) ? "visible" : "hidden");
    }
  };
  const slider = make("input", { id: "zoom", type: "range", min: 0, max: 6, step: 0.25, value: 0 });
  slider.oninput = () => {
    const middle = (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth;
    plot.style.width = `${100 * 2 ** slider.value}%`;
    box.scrollLeft = middle * box.scrollWidth - box.clientWidth / 2;
    fit();
  };
  document.querySelector("#arena .legend").append(make("label", {}, "Zoom", slider));
  addEventListener("resize", fit);
  fit();
}

const VIEWS = [
  ["Arena", "#plot"],
  ["Kernels", "#kernel-table"],
  ["Before", "#before"],
  ["After", "#after"],
  ["Decisions", "#decision-table"],
];
const linked = all("[data-places]");
const panel = make("aside", { id: "selection", hidden: true });

function describe(element) {
  if (element.matches("tr")) return [element.dataset.title, element.dataset.details];
  return element.querySelector("title").textContent.split("\n");
}

// Kernels and buffers are linked by the kernels' numbers, and all else by places in the model's file.
function relatives(element) {
  const sharing = (key, values) => (other) => words(other.dataset[key]).some((value) => values.has(value));
  const kernels = new Set(words(element.dataset.kernels));
  const places = new Set(words(element.dataset.places));
  // An op that was merged away lives on in the others of its decision.
  for (const decision of all("#decision-table tbody tr").filter(sharing("places", places))) {
    for (const place of words(decision.dataset.places)) places.add(place);
  }
  const [byKernel, byPlace] = [sharing("kernels", kernels), sharing("places", places)];
  const hasKernels = (other) => "kernels" in other.dataset;
  return linked.filter((other) => other === element || (hasKernels(element) && hasKernels(other) ? byKernel : byPlace)(other));
}

function select(element) {
  unmark("selected");
  unmark("related");
  panel.hidden = !element;
  if (!element) return;
  const related = relatives(element);
  const edges = element.matches(".node") ? all(`[data-ends~="${element.dataset.node}"]`, element.parentElement) : [];
  element.classList.add("selected");
  for (const other of [...related, ...edges]) other.classList.add("related");

  const buttons = VIEWS.flatMap(([name, selector]) => {
    const own = related.filter((other) => other.closest(selector));
    if (own.length === 0) return [];
    if (!own.includes(element)) center(own[0]);
    let next = 0;
    const onclick = () => {
      const shown = own[next++ % own.length];
      shown.closest(".scroll").scrollIntoView({ block: "nearest" });
      center(shown);
    };
    return [make("button", { type: "button", onclick }, `${name} (${own.length})`)];
  });
  const close = make("button", { type: "button", onclick: () => select(null) }, "Close");
  const [title, ...details] = describe(element);
  panel.replaceChildren(make("b", {}, title), ...buttons, close, make("p", {}, details.join(" · ")));
}

function addSelection() {
  panel.setAttribute("aria-live", "polite");
  document.body.append(panel);
  document.querySelector("main").addEventListener("click", ({ target }) => {
    const element = target.closest("[data-places]");
    if (element) select(element.matches(".selected") ? null : element);
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && select(null));
}

function addSearch() {
  const nodes = all(".node").map((node) => [node, describe(node).join("\n").toLowerCase()]);
  const input = make("input", { id: "search", type: "search", placeholder: "op, shape, name or place" });
  const count = make("output", {});
  let [found, position] = [[], -1];
  input.oninput = () => {
    const query = input.value.trim().toLowerCase();
    [found, position] = [nodes.filter(([, text]) => query && text.includes(query)).map(([node]) => node), -1];
    unmark("found");
    for (const node of found) node.classList.add("found");
    document.querySelector(".panes").classList.toggle("searching", query !== "");
    count.value = query && `${found.length} found${found.length ? "; Enter steps" : ""}`;
    for (const first of all(".graph").flatMap((pane) => pane.querySelector(".found") ?? [])) center(first);
  };
  input.onkeydown = ({ key, shiftKey }) => {
    if (key !== "Enter" || found.length === 0) return;
    position = (shiftKey ? Math.max(position, 0) + found.length - 1 : position + 1) % found.length;
    count.value = `${position + 1} of ${found.length}`;
    select(found[position]);
    center(found[position]);
  };
  input.setAttribute("aria-label", "Search the graphs");
  document.querySelector("#graphs .legend").append(make("label", {}, count, input));
}

all("table").forEach(addSorting);
all("#plot").forEach(addZoom);
addSelection();
addSearch();
