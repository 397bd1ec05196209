"use strict";
// Which listing and row are shown. The address names them, and each step is one of the browser's history.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const COPIES = [null, ...data.copies];
const LANES = " with lanes";

const listings = data.items.flatMap((item) => item.listings.map((listing) => Object.assign(listing, { item })));
listings.forEach((listing, index) => (listing.index = index));
/** The copy whose verdicts the list shows. An item that lacks it shows the best one below. */
let copy = data.copy;
let shownItems = data.items;
/** Browsers refuse a page that changes its address as often as a held key would. */
let isKeyHeld = false;

const code = new CodeView(byId("code"));
const list = new Scroller(byId("items"), (first, end) =>
  Scroller.rows(first, end, (row, line) => {
    const item = shownItems[line];
    const isCurrent = item === code.listing.item;
    const { verdict, tone } = inCopy(item);
    row.classList.toggle("current", isCurrent);
    Object.assign(row, { role: "option", ariaSelected: isCurrent, title: item.name, onclick: () => visit(inCopy(item)) });
    row.append(element("span", "name", item.name), element("span", tone, verdict));
  }),
);

function inCopy(item) {
  return item.listings.findLast((listing) => COPIES.indexOf(listing.copy) <= COPIES.indexOf(copy)) ?? item.listings[0];
}

function filterItems() {
  // A method's name has brackets around its type, which nobody types.
  const plain = (name) => name.toLowerCase().replace(/^<|>(?=::)|r#/g, "");
  const filter = plain(byId("filter").value);
  shownItems = data.items.filter((item) => plain(item.name).includes(filter));
  list.setCount(shownItems.length);
  showList();
}

function showList() {
  const level = code.listing.item.listings.length > 1 ? code.listing.copy : copy;
  const verdicts = listings.some((listing) => listing.copy) ? `Verdicts at ${level.replace(LANES, "")}` : "Functions";
  byId("caption").textContent = shownItems.length > 0 ? verdicts : "No name fits";
  list.reveal(Math.max(0, shownItems.indexOf(code.listing.item)), true);
}

function openListing(listing) {
  const { item, verdict, tone, why, fix } = listing;
  if (inCopy(item) !== listing) copy = listing.copy;
  Object.assign(byId("name"), { textContent: item.name, title: item.name });
  Object.assign(byId("verdict"), { textContent: verdict, className: tone });
  byId("advice").hidden = !why;
  byId("why").replaceChildren(...withCode(why ?? ""));
  byId("fix").replaceChildren(...withCode(fix ?? ""));

  const hadFocus = byId("levels").contains(document.activeElement);
  const buttons = item.listings.filter((other) => other.copy).map((other) => {
    // A level's copy with lanes comes right after the one without.
    const button = other.copy.endsWith(LANES) ? element("button", "laned", "lanes ") : element("button", "", `${other.copy} `);
    button.append(element("span", other.tone, other.verdict));
    return Object.assign(button, { title: other.copy, ariaPressed: other === listing, onclick: () => visit(other) });
  });
  byId("levels").replaceChildren(...buttons);
  byId("levels").hidden = buttons.length === 0;
  if (hadFocus) buttons[item.listings.indexOf(listing)]?.focus();

  code.show(listing);
  showList();
  document.dispatchEvent(new Event("listing"));
}

/** The nodes for text that has code between backticks. */
function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}

function goTo(listing, row = listing.hotRow) {
  if (listing !== code.listing) openListing(listing);
  code.goTo(row);
  showStatus();
}

/** The same, as a step that Back undoes. */
function visit(listing, row) {
  if (listing !== code.listing || row !== undefined) history.pushState({ steps: stepsTaken() + 1 }, "");
  goTo(listing, row);
}

const stepsTaken = () => history.state?.steps ?? 0;

function goBack() {
  if (stepsTaken() > 0) history.back();
}

function stepItem(step) {
  const index = Math.max(0, Math.min(shownItems.length - 1, shownItems.indexOf(code.listing.item) + step));
  if (shownItems[index] && shownItems[index] !== code.listing.item) goTo(inCopy(shownItems[index]));
}

function stepCopy() {
  const all = code.listing.item.listings;
  goTo(all[(all.indexOf(code.listing) + 1) % all.length]);
}

function follow() {
  const { listing, cursor } = code;
  const { toRow, toFunction } = listing.rows[cursor];
  if (toRow === undefined && toFunction === undefined) return code.isHead(cursor) && code.toggleFold();
  const target = toRow === undefined ? listings.find((other) => other.function === toFunction) : listing;
  if (target) visit(target, toRow ?? target.hotRow);
  else tell("That function is not in this page");
}

function tell(message) {
  byId("description").textContent = message;
}

/** The footer has what the view may not: the row's source line, or the whole of a long row. */
function showStatus() {
  const { listing, cursor } = code;
  const row = listing.rows[cursor];
  const isSource = ({ tokens }) => tokens.some(([, tone]) => tone === "source");
  const context = row.address ? listing.rows.slice(0, cursor).findLast(isSource) : row;
  byId("context").textContent = context ? textOf(context).trim() : "";
  tell(data.descriptions[row.description] ?? "");
  byId("back").disabled = stepsTaken() === 0;
  // The footer may have grown over the row.
  code.goTo(cursor, true);
  if (!isKeyHeld) writeAddress();
}

/** Closures, and jobs that two crates have compiled, may have one name. */
const namesakesOf = (name) => data.items.filter((item) => item.name === name);

function writeAddress() {
  const { item, copy } = code.listing;
  const link = new URLSearchParams({ item: item.name, copy: copy ?? "", row: code.cursor });
  const nth = namesakesOf(item.name).indexOf(item);
  if (nth > 0) link.set("nth", nth);
  history.replaceState(history.state, "", `#${link}`);
}

/** Goes to the place that the address names, or as near as the page has. */
function followAddress() {
  const link = new URLSearchParams(location.hash.slice(1));
  const item = namesakesOf(link.get("item"))[Number(link.get("nth"))];
  const named = item?.listings.find(({ copy }) => (copy ?? "") === link.get("copy"));
  const row = named && link.has("row") ? Number(link.get("row")) : NaN;
  goTo(named ?? inCopy(item ?? data.items[0]), named?.rows[row] ? row : undefined);
  if (link.has("item") && !item) tell(`This page has nothing named ${link.get("item")}`);
}
