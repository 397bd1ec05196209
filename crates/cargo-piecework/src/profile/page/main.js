"use strict";
// Ties the views together: the chosen frame, the selection, the search and the keys.

/** A job may have millions of neighbours. This many on each side get an arrow, and a few a link. */
const ARROW_LIMIT = 200;
const LINK_LIMIT = 12;

class Application {
  frame = 0;
  #tab = "Hierarchy";
  /** The slices that match the search, by start, and which of them was last visited. */
  #hits = [];
  #hit = NONE;
  #query = "";
  #selectedJob = NONE;

  constructor() {
    this.#introduce();
    this.timeline = new Timeline(byId("timeline"), (slice) => this.#pick(slice));
    this.chart = new FrameChart(byId("chart"), (frame) => this.chooseFrame(frame));
    byId("advice").append(...adviceCards(this));
    this.#listen();
    this.#followLink();
  }

  /** Goes to the frame and the job that the address names, or else to the report's frame. */
  #followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    const usual = isBeforeCutoff(report.frame.index) ? frameTimes.length - 1 : report.frame.index;
    this.visit({ frame: Number(link.get("frame") ?? usual), job: link.has("job") ? Number(link.get("job")) : null });
  }

  #notePlace() {
    try {
      history.replaceState(null, "", `#frame=${this.frame}${this.#selectedJob === NONE ? "" : `&job=${this.#selectedJob}`}`);
    } catch {
      // Safari limits how often the address may change, which a held key exceeds.
    }
  }

  /** A click in the timeline, which may be on a neighbouring frame. */
  #pick(slice) {
    const [start, end] = frameBounds(this.frame);
    if (slice !== NONE && (slices.start[slice] >= end || endOf(slices, slice) <= start)) this.#setFrame(frameAt(slices.start[slice]));
    this.select(slice);
  }

  /** Goes to the longest call of a job of the report. */
  visitWorstCall({ name, at }) {
    const calls = new Map();
    const isIts = labels.map((label) => label.kind === "job" && label.name === name && label.at === at);
    for (const slice of positions(slices.count, (slice) => isIts[slices.label[slice]])) {
      const [start, end] = calls.get(slices.job[slice]) ?? [Infinity, 0];
      calls.set(slices.job[slice], [Math.min(start, slices.start[slice]), Math.max(end, endOf(slices, slice))]);
    }
    let [worst, longest] = [NONE, -1];
    for (const [job, [start, end]] of calls) if (end - start > longest) [worst, longest] = [job, end - start];
    if (worst !== NONE) this.selectJob(worst);
  }

  #chooseNextSlowest() {
    const slowestFirst = frameTimes.map((_, frame) => frame).sort((a, b) => frameTimes[b] - frameTimes[a]);
    this.chooseFrame(slowestFirst[slowestFirst.indexOf(this.frame) + 1] ?? this.frame);
  }

  chooseFrame(wanted) {
    this.#setFrame(Math.max(0, Math.min(frameTimes.length - 1, Math.trunc(wanted) || 0)));
    this.timeline.show(...frameBounds(this.frame));
  }

  /** Goes to where a piece of advice or a failure points. */
  visit({ frame, job }) {
    this.chooseFrame(frame);
    if (job !== null) this.select(stretchesOf([job]).get(job)[0] ?? NONE);
  }

  selectJob(job) {
    const [first] = stretchesOf([job]).get(job);
    if (first !== undefined) this.#goTo(first);
  }

  select(slice) {
    Object.assign(this.timeline, { selected: slice === NONE ? [] : [slice], arrows: [] });
    const lines = slice === NONE ? [[faint("Click a job to see what it follows and what follows it.")]] : this.#describe(slice);
    byId("selection").replaceChildren(...lines.map((line) => element("div", {}, ...line)));
    this.#selectedJob = slice !== NONE && kindOf(slice) === "job" ? slices.job[slice] : NONE;
    this.#notePlace();
    this.timeline.redraw();
  }

  search(text) {
    byId("search").value = text;
    const wanted = text.trim().toLowerCase();
    const matches = labels.map((label) => `${displayName(label)}\n${label.at}`.toLowerCase().includes(wanted));
    const isHit = (slice) => matches[slices.label[slice]];
    // A call of a parallel job is one hit, however many stretches it has.
    const seen = new Uint8Array(wanted ? (jobs.id[jobs.count - 1] ?? 0) + 1 : 0);
    const isNew = (slice) => {
      if (kindOf(slice) !== "job") return true;
      const wasSeen = seen[slices.job[slice]];
      seen[slices.job[slice]] = 1;
      return !wasSeen;
    };
    this.#hits = wanted ? positions(slices.count, (slice) => isHit(slice) && isNew(slice)) : [];
    this.#query = wanted;
    this.#markRows();
    this.#hit = NONE;
    this.timeline.hits = wanted ? lanesOf(isHit) : null;
    this.timeline.redraw();
    byId("hits").textContent = wanted ? `${formatCount(this.#hits.length)} found` : "";
  }

  showPanel(tab = this.#tab) {
    this.#tab = tab;
    const button = (name) => element("button", { role: "tab", ariaSelected: name === tab, onclick: () => this.showPanel(name) }, name);
    byId("tabs").replaceChildren(...Object.keys(PANELS).map(button));
    byId("panel").replaceChildren(...PANELS[tab](this));
    this.#markRows();
  }

  #markRows() {
    for (const row of byId("panel").querySelectorAll("tbody tr")) {
      row.classList.toggle("hit", this.#query !== "" && row.cells[0].textContent.toLowerCase().includes(this.#query));
    }
  }

  #introduce() {
    const { program, cores, frames, dropped } = report;
    const calls = report.jobs.reduce((sum, job) => sum + job.calls, 0);
    const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
    byId("program").textContent = program;
    byId("overview").textContent =
      `${counted(calls, "job")} in ${counted(frames.count, "frame")} on ${counted(cores, "core")} · ` +
      `median ${formatTime(frames.median_ns)} · p99 ${formatTime(frames.p99_ns)} · worst ${formatTime(frames.worst_ns)}`;
    const notices = [
      dropped && `The first ${formatTime(dropped.time_ns)} (${counted(dropped.events, "event")}) were dropped to save memory; PIECEWORK_TRACE_MIB keeps more.`,
      report.caveat,
      cutoff > 0 && `This page has the timeline from frame ${frameAt(cutoff)} (${formatTime(cutoff)}) on. Totals and advice cover the whole trace.`,
    ].filter(Boolean);
    Object.assign(byId("notice"), { hidden: notices.length === 0, textContent: notices.join(" ") });
  }

  #setFrame(frame) {
    this.frame = byId("frame").value = frame;
    this.#hit = NONE;
    this.select(NONE);
    const [time, work, span] = [frameTimes[frame], frameTable.work[frame], frameTable.span[frame]];
    const path = part(frameTable.linksEnd, frame).reduce((sum, link) => sum + links.length[link], 0);
    const facts = [
      ["time", formatTime(time)],
      ["critical path", frameTable.start[frame] < cutoff ? "-" : formatTime(path), "critical"],
      ["work", formatTime(work)],
      ["span", formatTime(span)],
      ["best speed-up from more cores", formatFactor(time / Math.max(span, time - work))],
    ];
    byId("frame-facts").replaceChildren(...facts.flatMap(([name, value, className = ""]) => [faint(`${name} `), element("b", { className }, value)]));
    this.chart.choose(frame);
    this.timeline.setFrame(frame);
    this.showPanel();
  }

  #goTo(slice) {
    const frame = frameAt(slices.start[slice]);
    if (frame !== this.frame) this.chooseFrame(frame);
    this.select(slice);
    this.timeline.reveal(slice);
  }

  /** The first step is to the first hit from the chosen frame on. */
  #stepThroughHits(step) {
    const hits = this.#hits;
    if (hits.length === 0) return;
    if (this.#hit === NONE) {
      hits.sort((a, b) => slices.start[a] - slices.start[b]);
      const next = partitionPoint(hits.length, (at) => slices.start[hits[at]] < frameTable.start[this.frame]);
      this.#hit = step > 0 ? next - 1 : next;
    }
    const hit = (this.#hit + step + hits.length) % hits.length;
    byId("hits").textContent = `${formatCount(hit + 1)} of ${formatCount(hits.length)}`;
    this.#goTo(hits[hit]);
    this.#hit = hit;
  }

  /** Returns the lines that describe a slice, and draws its arrows. */
  #describe(slice) {
    const [label, job] = [labels[slices.label[slice]], slices.job[slice]];
    const self = formatTime(slices.length[slice] - slices.nested[slice]);
    const heading = [named(label), ` · ${formatTime(slices.length[slice])}, self ${self}, on ${report.threads[slices.thread[slice]].name}`];
    if (label.kind === "job") return this.#describeJob(slice, heading);
    if (label.kind === "temp-overflow") heading.push(` · ${formatSize(slices.amount[slice])}`);
    return job === NONE ? [heading] : [heading, [faint("Waits for "), this.#jobLink(job)]];
  }

  #describeJob(slice, heading) {
    const job = slices.job[slice];
    const { before, after } = neighbours(job);
    const [drawnBefore, drawnAfter] = [before, after].map((side) => side.slice(0, ARROW_LIMIT).map((other) => other.job));
    const stretches = stretchesOf([job, ...drawnBefore, ...drawnAfter]);
    const last = (id) => stretches.get(id).toSorted((a, b) => endOf(slices, b) - endOf(slices, a))[0];
    const own = stretches.get(job);
    const pairs = [...drawnBefore.map((id) => [last(id), own[0]]), ...drawnAfter.map((id) => [last(job), stretches.get(id)[0]])];
    Object.assign(this.timeline, { selected: own, arrows: pairs.filter((pair) => !pair.includes(undefined)) });

    const row = jobRow(job);
    if (slices.amount[slice] > 0) heading.push(` · ${formatCount(slices.amount[slice])} batches, in 1 of ${own.length} stretches`);
    if (slices.copy[slice] !== NONE) heading.push(` · ${labels[slices.copy[slice]].name}`);
    if (jobs.temp[row] > 0) heading.push(` · Temp ${formatSize(jobs.temp[row])}`);
    if (jobs.scheduled[row] >= 0) {
      const queued = Math.max(0, slices.start[own[0]] - jobs.scheduled[row] - jobs.delay[row]);
      heading.push(` · scheduled by ${report.threads[jobs.thread[row]].name}, ready ${formatTime(jobs.delay[row])} later, queued for ${formatTime(queued)}`);
    }
    const cause = (edge) => {
      const container = labels[edges.container[edge]]?.name;
      return Object.assign(faint(` (${REASONS[edges.why[edge]]}${container ? `: ${container}` : ""}) `), { title: reasonOf(edges, edge) });
    };
    const endOfJob = (id) => (stretches.get(id)?.length ? endOf(slices, last(id)) : -1);
    const latest = before.reduce((found, other) => (endOfJob(other.job) > endOfJob(found?.job) ? other : found), null);
    const blocker = latest && jobs.delay[row] > 0 ? latest : null;
    const remarks = (other) => {
      const first = stretches.get(other.job)?.[0];
      const frame = first === undefined ? this.frame : frameAt(slices.start[first]);
      const blame = other === blocker && before.length > 1 ? element("span", { className: "critical" }, "which held it up ") : "";
      return [frame === this.frame ? "" : faint(`in frame ${frame} `), blame];
    };
    const list = (title, side, waits = []) => [
      faint(`${title} `),
      ...side.slice(0, LINK_LIMIT).flatMap((other) => [this.#jobLink(other.job), cause(other.edge), ...remarks(other)]),
      side.length > LINK_LIMIT ? `and ${formatCount(side.length - LINK_LIMIT)} more. ` : side.length + waits.length === 0 ? "nothing. " : "",
      ...waits.slice(0, LINK_LIMIT).flatMap((wait) => [linkButton(displayName(labels[slices.label[wait]]), () => this.#goTo(wait)), " "]),
    ];
    const blockerFirst = blocker ? [blocker, ...before.filter((other) => other !== blocker)] : before;
    const waits = positions(slices.count, (other) => slices.job[other] === job && kindOf(other) === "wait");
    return [heading, list("Follows", blockerFirst), list("Followed by", after, waits)];
  }

  #jobLink(job) {
    return linkButton(jobLabel(job).name, () => this.selectJob(job));
  }

  #listen() {
    const { timeline } = this;
    const stepFrame = (step) => () => this.chooseFrame(this.frame + step);
    const panBy = (share) => () => timeline.pan(share * timeline.view.width);
    byId("previous").onclick = stepFrame(-1);
    byId("next").onclick = stepFrame(1);
    byId("worst").onclick = () => this.chooseFrame(frameTimes.indexOf(report.frames.worst_ns));
    byId("slower").onclick = () => this.#chooseNextSlowest();
    onpopstate = () => this.#followLink();
    byId("frame").onchange = (event) => this.chooseFrame(event.target.valueAsNumber);
    byId("search").oninput = (event) => this.search(event.target.value);
    byId("search").onkeydown = (event) => {
      if (event.key === "Enter") this.#stepThroughHits(event.shiftKey ? -1 : 1);
      if (event.key === "Escape") event.target.blur();
    };
    onresize = () => [timeline, this.chart].forEach((view) => view.resize());

    const keys = {
      "[": stepFrame(-1),
      "]": stepFrame(1),
      w: () => timeline.zoom(1 / 1.4),
      s: () => timeline.zoom(1.4),
      a: panBy(-0.15),
      d: panBy(0.15),
      q: () => timeline.pan(0, -3 * LANE_HEIGHT),
      e: () => timeline.pan(0, 3 * LANE_HEIGHT),
      f: () => timeline.show(...frameBounds(this.frame)),
      "/": () => byId("search").focus(),
      escape: () => this.select(NONE),
    };
    onkeydown = (event) => {
      const action = keys[event.key.toLowerCase()];
      const isTaken = event.target.matches("#search, #frame") || ((event.ctrlKey || event.metaKey) && !event.altKey);
      if (!action || isTaken) return;
      event.preventDefault();
      action();
    };
  }
}

const app = new Application();
