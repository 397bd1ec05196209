"use strict";
// Ties the views together: the chosen frame, the selection, the tab and the keys.

const NOTHING = { slice: NONE, job: NONE };
const TABS = Object.keys(PANELS);
const slowestFirst = frameTimes.map((_, frame) => frame).sort((a, b) => frameTimes[b] - frameTimes[a]);

class Application {
  frame = 0;
  search = new Search();
  #tab = TABS[0];
  #selection = NOTHING;
  #address = new Address(() => this.#place(), (fields) => this.#restore(fields));

  constructor() {
    this.#introduce();
    this.timeline = new Timeline(byId("timeline"), { onSelect: (slice) => this.#pick(slice), onMove: () => this.#address.noteAtRest() });
    this.chart = new FrameChart(byId("chart"), (frame) => this.chooseFrame(frame));
    byId("tabs").append(...TABS.map((tab) => element("button", { role: "tab", onclick: () => this.showPanel(tab) }, tab)));
    byId("advice").append(...adviceCards(this));
    this.#listen();
    this.#address.restore();
  }

  #place() {
    const { slice, job } = this.#selection;
    const [start, end] = frameBounds(this.frame);
    const [left, right] = this.timeline.bounds;
    const isFitted = Math.abs(left + right - start - end) + Math.abs(right - left - 1.04 * (end - start)) < 1;
    const fields = {
      frame: String(this.frame),
      job: job !== NONE && String(job),
      slice: slice !== NONE && String(slice),
      tab: this.#tab !== TABS[0] && this.#tab,
      only: settings.isFrameOnly && "1",
      search: this.search.text,
      view: !isFitted && `${Math.round(left - start)}_${Math.round(right - start)}`,
    };
    return Object.entries(fields).filter(([, value]) => value);
  }

  /** A link may have been typed, or be for an earlier trace, so any field may be wrong. */
  #restore(fields) {
    const number = (name) => (/^\d+$/.test(fields.get(name)) ? Number(fields.get(name)) : NONE);
    const [frame, job, slice, text] = [number("frame"), number("job"), number("slice"), fields.get("search") ?? ""];
    this.#tab = TABS.find((tab) => tab === fields.get("tab")) ?? TABS[0];
    settings.isFrameOnly = fields.has("only");
    if (text !== this.search.text) this.#find((byId("search").value = text));
    this.chooseFrame(frame !== NONE ? frame : openingFrame);
    if (slice !== NONE && slice < slices.count && this.#selectionOf(slice).job === job) this.#pick(slice);
    else if (job !== NONE) this.goToJob(job);
    const [left, right] = (fields.get("view") ?? "").split("_").map((time) => frameTable.start[this.frame] + Number(time));
    if (left < right && right - left < Infinity) this.timeline.show(left, right, 0);
    if (this.#selection.slice !== NONE) this.timeline.scrollToSlice(this.#selection.slice);
  }

  chooseFrame(wanted) {
    this.#setFrame(Math.max(0, Math.min(frameTimes.length - 1, Math.trunc(wanted) || 0)));
    this.timeline.fit();
  }

  /** Goes to where a piece of advice or a failure points. */
  visit({ frame, job }) {
    this.chooseFrame(frame);
    if (job !== null) this.goToJob(job);
  }

  /** To the stretch that has the most of the chosen frame, or else to the first. */
  goToJob(job) {
    const stretches = stretchesOf([job]).get(job);
    if (stretches.length > 0) return this.goTo(stretches.toSorted((a, b) => timeInFrame(b, this.frame) - timeInFrame(a, this.frame))[0]);
    if (jobRow(job) !== NONE) this.#select({ slice: NONE, job });
  }

  goTo(slice) {
    if (!isInFrame(slice, this.frame)) this.chooseFrame(frameAt(slices.start[slice]));
    this.#select(this.#selectionOf(slice));
    this.timeline.reveal(slice);
  }

  /** Goes to the longest slice with this label in the chosen frame, or else to the nearest in time. */
  goToLabel(label) {
    const all = slicesOf(label);
    const middle = frameTable.start[this.frame] + frameTimes[this.frame] / 2;
    const merit = (slice) => timeInFrame(slice, this.frame) || -distanceTo(slice, middle);
    if (all.length > 0) this.goTo(all.reduce((best, slice) => (merit(slice) > merit(best) ? slice : best)));
  }

  goToWorstCall(label) {
    const calls = new Map();
    for (const slice of slicesOf(label)) {
      const [start, end] = calls.get(slices.job[slice]) ?? [Infinity, 0];
      calls.set(slices.job[slice], [Math.min(start, slices.start[slice]), Math.max(end, endOf(slices, slice))]);
    }
    let [worst, longest] = [NONE, -1];
    for (const [job, [start, end]] of calls) if (end - start > longest) [worst, longest] = [job, end - start];
    if (worst !== NONE) this.visit({ frame: frameAt(calls.get(worst)[0] + longest / 2), job: worst });
  }

  /** Shows a tab, or the same one afresh. */
  showPanel(tab = this.#tab) {
    const [panel, isSame] = [byId("panel"), tab === this.#tab];
    this.#tab = tab;
    [...byId("tabs").children].forEach((button, at) => Object.assign(button, { ariaSelected: TABS[at] === tab, tabIndex: TABS[at] === tab ? 0 : -1 }));
    const scrollTop = isSame ? panel.scrollTop : 0;
    refill(panel, PANELS[tab](this));
    panel.scrollTop = scrollTop;
    this.#address.note();
  }

  #selectionOf(slice) {
    return { slice, job: slice !== NONE && kindOf(slice) === "job" ? slices.job[slice] : NONE };
  }

  /** A click in the timeline, which may be on a neighbouring frame. */
  #pick(slice) {
    if (slice !== NONE && !isInFrame(slice, this.frame)) this.#setFrame(frameAt(slices.start[slice]));
    this.#select(this.#selectionOf(slice));
  }

  #select(selection) {
    this.#selection = selection;
    const { content, selected, arrows } = describeSelection(this, selection);
    const hadFocus = byId("selection").contains(document.activeElement);
    byId("selection").replaceChildren(...content);
    if (hadFocus) byId("selection").focus();
    if (selection !== NOTHING) byId("selection").parentElement.scrollTop = 0;
    Object.assign(this.timeline, { selected, arrows });
    this.timeline.redraw();
    this.search.showCount();
    this.#address.note();
  }

  #setFrame(frame) {
    this.frame = byId("frame").value = frame;
    this.#select(NOTHING);
    const rank = slowestFirst.indexOf(frame);
    const place = frameTimes.length === 1 ? "" : rank === 0 ? " the slowest" : ` ${ordinal(rank + 1)} slowest`;
    byId("frame-time").replaceChildren(element("b", {}, formatTime(frameTimes[frame])), faint(place));
    byId("frame-parts").replaceChildren(...(isBeforeCutoff(frame) ? [] : partsBar(frame)));
    this.chart.choose(frame);
    this.timeline.setFrame(frame);
    this.showPanel();
  }

  #find(text) {
    this.search.set(text);
    this.timeline.hits = this.search.lanes;
    this.timeline.redraw();
    this.showPanel();
    byId("panel").querySelector(".hit")?.scrollIntoView({ block: "nearest" });
  }

  #stepThroughHits(step) {
    const next = this.search.next(step, this.#selection.slice, this.frame);
    if (!next) return;
    this.goTo(next.slice);
    this.search.showCount(next.hit);
  }

  #introduce() {
    const { program, cores, frames, omissions, caveat } = report;
    const calls = report.jobs.reduce((sum, job) => sum + job.calls, 0);
    byId("program").textContent = program;
    byId("overview").textContent =
      `${counted(calls, "job")} in ${counted(frames.count, "frame")} on ${counted(cores, "core")} · ` +
      `median ${formatTime(frames.median_ns)} · p99 ${formatTime(frames.p99_ns)}`;
    const timeline = cutoff > 0 && `This page has the timeline from frame ${frameAt(cutoff)} (${formatTime(cutoff)}) on. Totals and advice cover the whole trace.`;
    const notices = [...omissions, caveat, timeline].filter(Boolean);
    byId("notice").hidden = notices.length === 0;
    byId("notice").append(...notices.map((notice) => line(...withCode(notice))));
  }

  #listen() {
    const { timeline } = this;
    const stepFrame = (step) => () => this.chooseFrame(this.frame + step);
    const panBy = (share) => () => timeline.pan(share * timeline.view.width);
    const worst = () => this.chooseFrame(slowestFirst[0]);
    const nextSlowest = () => this.chooseFrame(slowestFirst[slowestFirst.indexOf(this.frame) + 1] ?? this.frame);
    const help = () => byId("help").showModal();
    const toTimeline = () => byId("timeline").focus({ focusVisible: true });
    const clicks = { previous: stepFrame(-1), next: stepFrame(1), worst, slower: nextSlowest, "show-help": help };
    for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
    byId("frame").max = frameTimes.length - 1;
    byId("frame").onchange = (event) => this.chooseFrame(event.target.value === "" ? this.frame : event.target.valueAsNumber);
    byId("search").oninput = (event) => this.#find(event.target.value);
    onKeys(byId("search"), { Enter: (event) => this.#stepThroughHits(event.shiftKey ? -1 : 1), Escape: toTimeline });
    onKeys(byId("frame"), { Escape: toTimeline });

    const move = (right, down) => () => {
      const slice = besideSlice(this.#selection.slice, right, down, frameBounds(this.frame));
      if (slice !== NONE) this.goTo(slice);
    };
    const arrows = { ArrowLeft: move(-1, 0), ArrowRight: move(1, 0), ArrowUp: move(0, -1), ArrowDown: move(0, 1) };
    onKeys(byId("timeline"), { ...arrows, Enter: () => timeline.showSelection() });
    [...byId("tabs").children].forEach((button, at, all) => {
      const step = (by) => () => {
        this.showPanel(TABS.at((at + by) % all.length));
        all.at((at + by) % all.length).focus();
      };
      onKeys(button, { ArrowLeft: step(-1), ArrowRight: step(1) });
    });

    const keys = {
      ...Object.fromEntries(TABS.map((tab, at) => [at + 1, () => this.showPanel(tab)])),
      "[": stepFrame(-1),
      "]": stepFrame(1),
      x: worst,
      c: nextSlowest,
      w: () => timeline.zoom(1 / 1.4),
      s: () => timeline.zoom(1.4),
      a: panBy(-0.15),
      d: panBy(0.15),
      q: () => timeline.pan(0, -3 * HIGHEST_LANE),
      e: () => timeline.pan(0, 3 * HIGHEST_LANE),
      f: () => timeline.fit(),
      t: toTimeline,
      r: () => byId("panel").querySelector('[tabindex="0"]')?.focus(),
      l: () => document.querySelector("aside .link")?.focus({ focusVisible: true }),
      n: (event) => this.#stepThroughHits(event.shiftKey ? -1 : 1),
      "/": () => (byId("search").focus(), byId("search").select()),
      "?": help,
      escape: () => (this.#selection.slice !== NONE || this.#selection.job !== NONE ? this.#select(NOTHING) : this.#find((byId("search").value = ""))),
    };
    onkeydown = (event) => {
      tooltip(event);
      const action = keys[event.key.toLowerCase()];
      // AltGr, which some keyboards need for a bracket, counts as Ctrl and Alt together.
      const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /^\w$/.test(event.key));
      const isTyping = event.target.id === "search" || (event.target.id === "frame" && /^[\de]$/i.test(event.key));
      if (!action || event.defaultPrevented || isShortcut || isTyping || byId("help").open) return;
      event.preventDefault();
      action(event);
    };
  }
}

const app = new Application();
