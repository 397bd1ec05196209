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

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const faint = (text) => element("span", { className: "faint" }, text);

/** The row that it may be in does not get its click. */
const linkButton = (text, action) => element("button", { className: "link", onclick: (event) => (event.stopPropagation(), action()) }, text);

/** Sets what stands between backticks as code. */
const withCode = (text) => text.split("`").map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));

/** Gives an element actions for keys, by their names, for when it has the focus itself. */
function onKeys(target, actions) {
  target.onkeydown = (event) => {
    const action = actions[event.key];
    if (!action || event.target !== target || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action(event);
  };
}

/** Replaces an element's content. If the focus was in it, it goes to what now has the same place. */
function refill(parent, content) {
  const path = [];
  for (let at = document.activeElement; at !== parent && parent.contains(at); at = at.parentElement) {
    path.unshift([...at.parentElement.children].indexOf(at) - (at.parentElement === parent ? parent.children.length : 0));
  }
  parent.replaceChildren(...content);
  if (path.length === 0) return;
  // Sentences come and go above a table, so the outermost place counts from the end.
  const same = path.reduce((at, index) => (at && [...at.children].at(Math.min(index, at.children.length - 1))) ?? null, parent);
  same?.focus({ preventScroll: true });
  if (!parent.contains(document.activeElement)) (parent.querySelector('[tabindex="0"]') ?? parent).focus({ preventScroll: true });
}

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
const formatCount = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;
const counted = (count, noun, plural = `${noun}s`) => `${formatCount(count)} ${count === 1 ? noun : plural}`;
const ordinal = (number) => formatCount(number) + (Math.floor(number / 10) % 10 === 1 ? "th" : (["th", "st", "nd", "rd"][number % 10] ?? "th"));
const displayName = (label) => (label.kind === "wait" ? `wait in ${label.name}` : label.name);

/** Far enough apart to tell at a glance. Reds and yellows are left to the highlights. */
const PALETTE = ["#2f6fb5", "#2e8555", "#8456b8", "#1f8591", "#a8487f", "#6d7f24", "#5359c4", "#96672c", "#4b7f6f", "#7d5f80"];
const FIXED_COLORS = { wait: "#4d5563", outside: "#4d5563", sleep: "#252a34", queue: "#d9b84f", main: "#5fb88a", "temp-overflow": "#e5484d" };

/** The jobs with the most work get the palette, by their names, so that two runs of a program look alike. */
const jobColors = new Map([...new Set(report.jobs.slice(0, PALETTE.length).map((job) => job.name))].sort().map((name, at) => [name, PALETTE[at]]));

function colorOf({ kind, name }) {
  let hash = 7;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x9e3779b1) >>> 3;
  return FIXED_COLORS[kind] ?? ((kind === "job" && jobColors.get(name)) || `hsl(${85 + (hash % 235)} ${kind === "span" ? "20% 38%" : "42% 38%"})`);
}

/** A swatch, a name and a place. */
function named(label) {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = colorOf(label);
  const place = element("span", { className: "place" }, label.at);
  return element("span", { title: `${label.name}\n${label.at}` }, swatch, displayName(label), " ", place);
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
