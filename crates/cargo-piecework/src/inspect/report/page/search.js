"use strict";
// Searching the rows' plain text, which colours have no part in.

/** The query as a regular expression, or null if it is empty. Throws if it is a bad one. */
function compileQuery({ text, ignoresCase, wholeWord, isRegex }) {
  if (text === "") return null;
  const source = isRegex ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const flags = ignoresCase ? "gi" : "g";
  // On its own first: the group around it would make `a)(b` valid.
  const alone = new RegExp(source, flags);
  return wholeWord ? new RegExp(`(?<!\\w)(?:${source})(?!\\w)`, flags) : alone;
}

/** Where each match in `row` starts and ends. */
function matchesIn(row, pattern) {
  const matches = [];
  if (!pattern) return matches;
  row.text ??= row.tokens.map(([text]) => text).join("");
  pattern.lastIndex = 0;
  for (let found; (found = pattern.exec(row.text)); ) {
    if (found[0] === "") pattern.lastIndex += 1;
    else matches.push({ start: found.index, end: pattern.lastIndex });
  }
  return matches;
}

/** Every match in `listings`, in order. */
function findHits(listings, pattern) {
  const hits = [];
  for (const listing of pattern ? listings : []) {
    listing.rows.forEach((row, index) => {
      for (const { start } of matchesIn(row, pattern)) hits.push({ listing, row: index, start });
    });
  }
  return hits;
}
