"use strict";
// The page's state, and what keys and clicks do to it.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const COPIES = [null, ...data.copies];
/** A loop's heading and its three weightiest reasons, each with its fix. */
const MOST_NOTES = 7;

const listings = data.items.flatMap((item) => item.listings.map((listing) => Object.assign(listing, { item })));
const trail = [];
let copy = data.copy;
let shownItems = data.items;
let hits = [];
/** Where the cursor was when the query was begun. Each change of it searches from there. */
let searchStart = null;

const code = new CodeView(byId("code"));
const list = new Scroller(byId("items"), (first, end) =>
  Scroller.rows(first, end, (row, line) => {
    const item = shownItems[line];
    const { verdict, tone } = item === code.listing.item ? code.listing : inCopy(item);
    row.classList.toggle("current", item === code.listing.item);
    Object.assign(row, { role: "option", title: item.name, onclick: () => visit(inCopy(item)) });
    row.append(element("span", "name", item.name), element("span", tone, verdict));
  }),
);

/** The item's listing for the chosen copy, or the best one below it. */
function inCopy(item) {
  return item.listings.findLast((listing) => COPIES.indexOf(listing.copy) <= COPIES.indexOf(copy));
}

function openListing(listing) {
  code.show(listing);
  const buttons = listing.item.listings.filter((other) => other.copy).map((other) => {
    const button = element("button", "", other.copy);
    button.setAttribute("aria-pressed", other === listing);
    button.onclick = () => {
      copy = other.copy;
      visit(other);
    };
    return button;
  });
  byId("levels").replaceChildren(...buttons);
  list.reveal(Math.max(0, shownItems.indexOf(listing.item)), true);
  if (!byId("everywhere").checked) search();
  showStatus();
}

/** Opens a listing as a step that the browser's Back undoes. */
function visit(listing) {
  searchStart = null;
  history.pushState(null, "");
  openListing(listing);
}

function stepItem(step) {
  searchStart = null;
  const item = shownItems[Math.max(0, Math.min(shownItems.length - 1, shownItems.indexOf(code.listing.item) + step))];
  if (item) openListing(inCopy(item));
}

/** Goes to the place that the address names. Returns whether the page has it. */
function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const listing = listings.find(({ item, copy }) => item.name === link.get("item") && (copy ?? "") === link.get("copy"));
  const row = Number(link.get("row"));
  if (listing) goTo(listing, listing.rows[row] ? row : listing.hotRow);
  return Boolean(listing);
}

function goTo(listing, row) {
  if (listing !== code.listing) openListing(listing);
  code.goTo(row);
  showStatus();
}

function follow() {
  const { listing, cursor } = code;
  const { toRow, toFunction } = listing.rows[cursor];
  if (toRow === undefined && toFunction === undefined) return code.isHead(cursor) && code.toggleFold();
  const target = toRow === undefined ? listings.find((other) => other.function === toFunction) : listing;
  if (!target) return (byId("description").textContent = "That function is not in this page");
  trail.push([listing, cursor]);
  goTo(target, toRow ?? target.hotRow);
}

function goBack() {
  if (trail.length > 0) goTo(...trail.pop());
}

/** The footer has what the view may not: the row's source line, or the whole of a long row. */
function showStatus() {
  const { listing, cursor } = code;
  const row = listing.rows[cursor];
  const source = listing.rows.slice(0, cursor).findLast(({ tokens }) => tokens.some(([, tone]) => tone === "source"));
  const notes = listing.rows.slice(cursor, cursor + MOST_NOTES);
  const end = notes.findIndex((note, index) => note.address || (index > 0 && !/^\s*(why|fix):/.test(textOf(note))));
  const context = row.address ? [source].filter(Boolean) : notes.slice(0, end < 0 ? undefined : end);
  byId("context").textContent = context.map((other) => textOf(other).trim()).join("\n");
  byId("description").textContent = data.descriptions[row.description] ?? "";
  byId("back").disabled = trail.length === 0;
  try {
    history.replaceState(null, "", `#${new URLSearchParams({ item: listing.item.name, copy: listing.copy ?? "", row: cursor })}`);
  } catch {
    // Safari limits how often the address may change, which a held key exceeds.
  }
}

function showCount(text, isBad) {
  Object.assign(byId("count"), { textContent: text, className: isBad ? "bad" : "" });
}

function search() {
  const isOn = (id) => byId(id).checked;
  const text = byId("query").value;
  code.pattern = code.currentHit = null;
  try {
    const options = { ignoresCase: isOn("ignores-case"), wholeWord: isOn("whole-word"), isRegex: isOn("is-regex") };
    code.pattern = compileQuery({ text, ...options });
    hits = findHits(isOn("everywhere") ? listings : [code.listing], code.pattern);
    showCount(text && `${hits.length} found`, hits.length === 0);
  } catch (error) {
    hits = [];
    showCount(`bad regex: ${error.message.split(": ").at(-1)}`, true);
  }
  code.scroller.draw();
}

/** Goes to the next or the previous hit: from the current one, or else from the cursor. */
function stepHit(direction) {
  if (hits.length === 0) return;
  const here = listings.indexOf(code.listing);
  const later = new Set(listings.slice(here + 1));
  const isAhead = (hit) => (hit.listing === code.listing ? hit.row >= code.cursor : later.has(hit.listing));
  const isOnHit = code.currentHit?.listing === code.listing && code.currentHit.row === code.cursor;
  const ahead = () => Math.max(0, hits.findIndex(isAhead)) - (direction > 0 ? 1 : 0);
  const index = ((isOnHit ? hits.indexOf(code.currentHit) : ahead()) + direction + hits.length) % hits.length;
  code.currentHit = hits[index];
  goTo(hits[index].listing, hits[index].row);
  document.querySelector("mark.current")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  showCount(`${index + 1} of ${hits.length} found`, false);
}

function filterItems() {
  const filter = byId("filter").value.toLowerCase();
  shownItems = data.items.filter((item) => item.name.toLowerCase().includes(filter));
  list.setCount(shownItems.length);
  list.draw();
}

const KEYS = {
  ArrowDown: () => code.step(1),
  ArrowUp: () => code.step(-1),
  j: () => code.step(1),
  k: () => code.step(-1),
  PageDown: () => code.step(code.scroller.pageLines),
  PageUp: () => code.step(-code.scroller.pageLines),
  Home: () => code.step(-Infinity),
  End: () => code.step(Infinity),
  Enter: follow,
  Backspace: goBack,
  " ": () => code.toggleFold(),
  "/": () => byId("query").select(),
  n: () => stepHit(1),
  N: () => stepHit(-1),
  J: () => stepItem(1),
  K: () => stepItem(-1),
  f: () => byId("filter").select(),
  ".": () => code.goTo(code.listing.hotRow),
  Y: () => navigator.clipboard.writeText(code.text()),
  "?": () => byId("help").showModal(),
};

document.addEventListener("keydown", (event) => {
  const isForControl = event.target.matches("[type=search], dialog, dialog *") || (event.target.matches("button, input") && " Enter".includes(event.key));
  if (isForControl || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  const before = code.cursor;
  KEYS[event.key]();
  if (code.cursor !== before) showStatus();
});

byId("code").addEventListener("click", ({ target }) => {
  const row = target.closest(".row");
  // Drawing again would drop a selection that the user has just made to copy.
  if (!row || !getSelection().isCollapsed) return;
  const register = target.closest("[data-register]")?.dataset.register;
  if (register) code.litRegister = code.litRegister === Number(register) ? null : Number(register);
  goTo(code.listing, Number(row.dataset.row));
  if (target.closest(".leads")) follow();
});

document.addEventListener("copy", (event) => {
  const [first, last] = code.scroller.selectedRows.map((row) => Number(row.dataset.row));
  if (first === last) return;
  event.clipboardData.setData("text/plain", code.text(first, last));
  event.preventDefault();
});

for (const id of ["query", "ignores-case", "whole-word", "is-regex", "everywhere"]) {
  byId(id).addEventListener("input", () => {
    searchStart ??= [code.listing, code.cursor];
    goTo(...searchStart);
    search();
    stepHit(1);
  });
}
byId("query").addEventListener("blur", () => (searchStart = null));
byId("code").addEventListener("focus", () => (searchStart = null));
byId("query").addEventListener("keydown", ({ key, shiftKey }) => {
  if (key !== "Enter") return;
  searchStart = null;
  stepHit(shiftKey ? -1 : 1);
});
byId("filter").addEventListener("keydown", ({ key }) => {
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[key];
  if (step !== undefined) stepItem(step);
  if (key === "Enter") byId("code").focus();
});
for (const id of ["query", "filter"]) {
  byId(id).addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    // The browser would empty the box, and leave its hits.
    event.preventDefault();
    byId("code").focus();
  });
}
byId("filter").addEventListener("input", filterItems);
byId("keys").onclick = KEYS["?"];
byId("copy").onclick = KEYS.Y;
onpopstate = followLink;
byId("next").onclick = () => stepHit(1);
byId("previous").onclick = () => stepHit(-1);
byId("back").onclick = goBack;

if (!followLink()) openListing(inCopy(data.items[0]));
filterItems();
