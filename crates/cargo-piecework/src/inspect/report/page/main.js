"use strict";
// What keys and clicks do.

async function copyListing() {
  try {
    await navigator.clipboard.writeText(code.text());
    tell(`Copied ${code.listing.rows.length} lines`);
  } catch {
    code.selectAll();
    tell("The browser would not copy, so the listing is selected: copy it with its own key");
  }
}

const CODE_KEYS = {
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
  Escape: () => byId("code").focus(),
  " ": () => code.toggleFold(),
  "/": () => byId("query").select(),
  n: () => takeHit(1),
  N: () => takeHit(-1),
  J: () => stepItem(1),
  K: () => stepItem(-1),
  c: stepCopy,
  f: () => byId("filter").select(),
  r: () => code.lightNextRegister(),
  "[": () => code.stepLoop(-1),
  "]": () => code.stepLoop(1),
  ".": () => code.goTo(code.listing.hotRow),
  Y: copyListing,
  "?": () => byId("help").showModal(),
};

const FILTER_KEYS = {
  ArrowDown: () => stepItem(1),
  ArrowUp: () => stepItem(-1),
  PageDown: () => stepItem(list.pageLines),
  PageUp: () => stepItem(-list.pageLines),
  Enter: () => {
    stepItem(0);
    byId("code").focus();
  },
  Escape: CODE_KEYS.Escape,
};

const LIST_KEYS = { ...CODE_KEYS, ...FILTER_KEYS, Home: () => stepItem(-Infinity), End: () => stepItem(Infinity) };

/** The keys that are the page's, where the focus is on `target`. A control keeps those that work it. */
function keysFor(target) {
  if (target.closest("dialog")) return {};
  if (target.id === "filter") return FILTER_KEYS;
  // Left to the browser, Escape would empty the box and leave its hits.
  if (target.id === "query") return { Escape: CODE_KEYS.Escape };
  if (target.id === "items") return LIST_KEYS;
  return target.matches("button, input") ? { ...CODE_KEYS, Enter: null, " ": null } : CODE_KEYS;
}

document.addEventListener("keyup", () => {
  if (isKeyHeld) writeAddress();
  isKeyHeld = false;
});

document.addEventListener("keydown", (event) => {
  isKeyHeld = event.repeat;
  // Many layouts make brackets with AltGr, which Windows reports as Ctrl and Alt.
  const isModified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const selectsAll = isModified && event.key === "a" && !event.target.matches("[type=search]");
  const action = selectsAll ? () => code.selectAll() : !isModified && keysFor(event.target)[event.key];
  if (!action) return;
  event.preventDefault();
  const before = code.cursor;
  action();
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
  const text = code.selectedText;
  if (text === null) return;
  event.clipboardData.setData("text/plain", text);
  event.preventDefault();
});

byId("filter").addEventListener("input", filterItems);
byId("keys").onclick = CODE_KEYS["?"];
byId("copy").onclick = copyListing;
byId("back").onclick = goBack;
onpopstate = followAddress;

list.setCount(shownItems.length);
followAddress();
byId("code").focus();
