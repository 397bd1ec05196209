"use strict";
// The search box, and stepping through its hits.

const finder = new Finder(listings);
let hits = [];
/** Where the cursor was when the query was begun. Each change of it searches from there. */
let searchStart = null;

function showCount(text, isBad) {
  Object.assign(byId("count"), { textContent: text, className: isBad ? "bad" : "" });
}

function setHits(found) {
  hits = found;
  code.currentHit = null;
  code.mark(hits);
}

function search(then = () => {}) {
  const isOn = (id) => byId(id).checked;
  const text = byId("query").value;
  const query = { text, ignoresCase: isOn("ignores-case"), wholeWord: isOn("whole-word"), isRegex: isOn("is-regex") };
  setHits([]);
  showCount("searching", false);
  const show = (found) => {
    setHits(found);
    showCount(text && `${hits.length} found`, hits.length === 0);
    then();
  };
  const scope = isOn("everywhere") ? [...listings.keys()] : [code.listing.index];
  finder.find(query, scope, show, (message) => showCount(message, true));
}

/** Goes to the next or the previous hit: from the current one, or else from the cursor. */
function stepHit(direction) {
  if (hits.length === 0) return;
  const here = code.listing.index;
  const isAhead = (hit) => (hit.listing === here ? hit.row >= code.cursor : hit.listing > here);
  const isOnHit = code.currentHit?.listing === here && code.currentHit.row === code.cursor;
  const ahead = () => Math.max(0, hits.findIndex(isAhead)) - (direction > 0 ? 1 : 0);
  const index = ((isOnHit ? hits.indexOf(code.currentHit) : ahead()) + direction + hits.length) % hits.length;
  code.currentHit = hits[index];
  goTo(listings[hits[index].listing], hits[index].row);
  document.querySelector("mark.current")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  showCount(`${index + 1} of ${hits.length} found`, false);
}

function takeHit(direction) {
  searchStart = null;
  stepHit(direction);
}

for (const id of ["query", "ignores-case", "whole-word", "is-regex", "everywhere"]) {
  byId(id).addEventListener("input", () => {
    searchStart ??= [code.listing, code.cursor];
    goTo(...searchStart);
    search(() => stepHit(1));
  });
  byId(id).addEventListener("blur", () => (searchStart = null));
}
byId("query").addEventListener("keydown", ({ key, shiftKey }) => key === "Enter" && takeHit(shiftKey ? -1 : 1));
byId("next").onclick = () => takeHit(1);
byId("previous").onclick = () => takeHit(-1);
document.addEventListener("listing", () => (byId("everywhere").checked && hits.length > 0 ? code.mark(hits) : search()));
