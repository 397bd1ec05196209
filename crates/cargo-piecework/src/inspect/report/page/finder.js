"use strict";
// Finding a query in the rows' plain text, which colours have no part in.

/** How long a regex may run. */
const PATIENCE_MS = 2000;

/** The row as it is searched and copied. */
const textOf = (row) => (row.text ??= addressOf(row) + row.tokens.map(([text]) => text).join(""));
const addressOf = (row) => (row.address ? `${row.address} ` : "");

/** The query as a regular expression. Throws if it is a bad one. */
function compileQuery({ text, ignoresCase, wholeWord, isRegex }) {
  const source = isRegex ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/ +/g, " +");
  const flags = ignoresCase ? "gi" : "g";
  // On its own first: the group around it would make `a)(b` valid.
  const alone = new RegExp(source, flags);
  return wholeWord ? new RegExp(`(?<!\\w)(?:${source})(?!\\w)`, flags) : alone;
}

/** Every match in the listings with these `indexes`, in order. A worker runs it too, so it stands alone. */
function findHits(texts, indexes, pattern) {
  const hits = [];
  for (const listing of indexes) {
    texts[listing].forEach((text, row) => {
      for (let found; (found = pattern.exec(text)); ) {
        if (found[0] === "") pattern.lastIndex += 1;
        else hits.push({ listing, row, start: found.index, end: pattern.lastIndex });
      }
    });
  }
  return hits;
}

class Finder {
  #listings;
  #texts = [];
  #worker = null;
  /** Set while the worker is busy. */
  #deadline = null;

  constructor(listings) {
    this.#listings = listings;
  }

  /** Calls `found` with the hits, or `failed` with a message, unless another query comes first. */
  find(query, indexes, found, failed) {
    if (this.#deadline !== null) this.#stop();
    if (query.text === "") return found([]);
    let pattern;
    try {
      pattern = compileQuery(query);
    } catch (error) {
      return failed(`bad regex: ${error.message.split(": ").at(-1)}`);
    }
    for (const index of indexes) this.#texts[index] ??= this.#listings[index].rows.map(textOf);
    if (!query.isRegex) return found(findHits(this.#texts, indexes, pattern));

    // A regex such as `(\w+ ?)+;` runs for ever, and only a worker can be stopped.
    const script = `${findHits}\nonmessage = ({ data }) => postMessage(findHits(...data));`;
    this.#worker ??= new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
    this.#worker.onmessage = ({ data }) => {
      clearTimeout(this.#deadline);
      this.#deadline = null;
      found(data);
    };
    const texts = Object.fromEntries(indexes.map((index) => [index, this.#texts[index]]));
    this.#worker.postMessage([texts, indexes, pattern]);
    this.#deadline = setTimeout(() => {
      this.#stop();
      failed("this regex takes too long");
    }, PATIENCE_MS);
  }

  #stop() {
    clearTimeout(this.#deadline);
    this.#worker.onmessage = null;
    this.#worker.terminate();
    this.#worker = this.#deadline = null;
  }
}
