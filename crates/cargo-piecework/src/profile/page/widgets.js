"use strict";
// Small parts that the views share. Users' text reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);
const THEME = Object.fromEntries(
  ["ground", "raised", "line", "ink", "faint", "accent", "critical", "hit"].map((name) => [
    name,
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`),
  ]),
);
const FONT = "11px system-ui, sans-serif";

/** More rows than this make a table slow to draw and no easier to read. */
const ROW_LIMIT = 500;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const faint = (text) => element("span", { className: "faint" }, text);
const linkButton = (text, onclick) => element("button", { className: "link", onclick }, text);

function formatTime(nanos) {
  const [scale, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([scale]) => nanos >= scale * 0.9995) ?? [];
  return scale ? `${(nanos / scale).toFixed(nanos / scale < 9.995 ? 2 : nanos / scale < 99.95 ? 1 : 0)} ${unit}` : `${Math.round(nanos)} ns`;
}

function formatSize(bytes) {
  const [scale, unit] = [[2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"]].find(([scale]) => bytes >= scale) ?? [];
  return scale ? `${(bytes / scale).toFixed(1)} ${unit}` : `${bytes} B`;
}

const formatShare = (share) => `${(share * 100).toFixed(1)}%`;
const formatFactor = (ratio) => (Number.isFinite(ratio) ? `${ratio.toFixed(2)}×` : "-");
const formatCount = (count) => count.toLocaleString("en", { maximumFractionDigits: 2 });
const displayName = (label) => (label.kind === "wait" ? `wait in ${label.name}` : label.name);

/** A name keeps its colour from trace to trace. Reds and yellows are left to the highlights. */
function colorOf({ kind, name }) {
  const fixed = { wait: "#59616f", sleep: "#2b313c", "temp-overflow": "#e5484d" }[kind];
  let hash = 7;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x9e3779b1) >>> 3;
  return fixed ?? `hsl(${85 + (hash % 235)} ${kind === "span" ? "22% 42%" : "48% 42%"})`;
}

/** A swatch, a name and a place. */
function named(label) {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = colorOf(label);
  const place = element("span", { className: "place" }, label.at);
  return element("span", { title: `${label.name}\n${label.at}` }, swatch, displayName(label), place);
}

/** Sizes a canvas for the screen's pixels, and returns its context, cleared, in CSS pixels. */
function prepare(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return Object.assign(context, { font: FONT, textBaseline: "middle" });
}

/** Shows `content` beside the pointer, or hides the tooltip if there is none. */
function tooltip(event, ...content) {
  const box = byId("tooltip");
  box.hidden = content.length === 0;
  box.replaceChildren(...content);
  box.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - box.offsetWidth))}px`;
  box.style.top = `${event.clientY + 14}px`;
}

/**
 * A table that sorts by the column whose head is clicked.
 *
 * A column is `{ title, value(row), show(value, row) }`. `order` is `{ column, descending }` and is
 * changed in place, so that it outlasts the table. `arrange(rows, compare)` gives the rows to show.
 */
function sortableTable({ columns, rows, order, onPick, arrange = (all, compare) => all.toSorted(compare) }) {
  const table = element("table");
  const head = (column, index) => {
    const onclick = () => {
      Object.assign(order, { column: index, descending: order.column === index ? !order.descending : index > 0 });
      fill();
    };
    const ariaSort = order.column !== index ? null : order.descending ? "descending" : "ascending";
    return element("th", { ariaSort }, element("button", { onclick }, column.title));
  };
  const line = (row) => {
    const cells = columns.map(({ value, show }) => element("td", {}, show(value(row), row)));
    const onkeydown = (event) => void (event.key === "Enter" && event.target === event.currentTarget && onPick(row));
    return element("tr", onPick ? { className: "active", tabIndex: 0, onclick: () => onPick(row), onkeydown } : {}, ...cells);
  };
  const compare = (a, b) => {
    const [x, y] = [a, b].map((row) => columns[order.column]?.value(row) ?? -1);
    return (x < y ? -1 : x > y ? 1 : 0) * (order.descending ? -1 : 1);
  };
  function fill() {
    const shown = arrange(rows, compare);
    const body = element("tbody", {}, ...shown.slice(0, ROW_LIMIT).map(line));
    const more = shown.length - ROW_LIMIT;
    if (more > 0) body.append(element("tr", {}, element("td", {}, faint(`and ${formatCount(more)} more`))));
    table.replaceChildren(element("thead", {}, element("tr", {}, ...columns.map(head))), body);
  }
  fill();
  return table;
}
