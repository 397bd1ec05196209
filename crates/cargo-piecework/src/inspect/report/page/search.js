"use strict";
// Searching the rows' plain text, which colours have no part in.

/** A repeated group with a repeat inside, such as `(\w+ ?)+`. Nothing could stop a search for one. */
const NESTED_REPEAT = /\([^()]*[+*}][^()]*\)+[+*{]/;

/** The row as it is searched and copied. */
const textOf = (row) => (row.text ??= addressOf(row) + row.tokens.map(([text]) => text).join(""));
const addressOf = (row) => (row.address ? `${row.address} ` : "");

/** The query as a regular expression, or null if it is empty. Throws if it is a bad one. */
function compileQuery({ text, ignoresCase, wholeWord, isRegex }) {
  if (text === "") return null;
  const source = isRegex ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/ +/g, " +");
  if (isRegex && NESTED_REPEAT.test(text.replace(/\\.|\[.*?\]/g, "x"))) throw new Error("a repeat inside a repeat can take for ever");
  const flags = ignoresCase ? "gi" : "g";
  // On its own first: the group around it would make `a)(b` valid.
  const alone = new RegExp(source, flags);
  return wholeWord ? new RegExp(`(?<!\\w)(?:${source})(?!\\w)`, flags) : alone;
}

/** Where each match in `row` starts and ends. */
function matchesIn(row, pattern) {
  const matches = [];
  if (!pattern) return matches;
  pattern.lastIndex = 0;
  for (let found; (found = pattern.exec(textOf(row))); ) {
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
