"use strict";
// The search of names and places.

class Search {
  /** In lower case; empty if there is no search. */
  text = "";
  /** The lanes of all slices that match, for the timeline. */
  lanes = null;
  /** One slice for each call. */
  #hits = [];
  #isSorted = false;

  set(text) {
    this.text = text.trim().toLowerCase();
    const matches = labels.map((label) => this.matches(label));
    const isHit = (slice) => matches[slices.label[slice]];
    // A call of a parallel job is one hit, however many stretches it has.
    const seen = new Uint8Array(this.text ? (jobs.id[jobs.count - 1] ?? 0) + 1 : 0);
    const isNew = (slice) => {
      if (kindOf(slice) !== "job") return !slices.continued[slice];
      const wasSeen = seen[slices.job[slice]];
      seen[slices.job[slice]] = 1;
      return !wasSeen;
    };
    this.#hits = this.text ? positions(slices.count, (slice) => isHit(slice) && isNew(slice)) : [];
    this.#isSorted = false;
    this.lanes = this.text ? lanesOf(isHit) : null;
    this.showCount();
  }

  matches(label) {
    return `${displayName(label)}\n${label.at}`.toLowerCase().includes(this.text);
  }

  showCount(hit = NONE) {
    const count = formatCount(this.#hits.length);
    byId("hits").textContent = !this.text ? "" : hit === NONE ? `${count} found` : `${formatCount(hit + 1)} of ${count}`;
  }

  /** The hit that is `step` from `selected`, if that is one; or else from the start of `frame`. */
  next(step, selected, frame) {
    const hits = this.#hits;
    if (hits.length === 0) return null;
    if (!this.#isSorted) hits.sort((a, b) => slices.start[a] - slices.start[b]);
    this.#isSorted = true;
    const current = hits.indexOf(selected);
    const first = partitionPoint(hits.length, (at) => slices.start[hits[at]] < frameTable.start[frame]);
    const hit = ((current === NONE ? first - (step > 0) : current) + step + hits.length) % hits.length;
    return { hit, slice: hits[hit] };
  }
}
