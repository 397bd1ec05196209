"use strict";
// The tabs under the timeline. Each takes the application and returns its elements.

const column = (title, value, format, hint) => ({ title, hint, value, show: (found) => (found == null ? "-" : format(found)) });
const timeColumn = (title, value, hint) => column(title, value, formatTime, hint);
const nameColumn = (label) => ({ title: "Name", value: (row) => label(row).name, show: (_, row) => named(label(row)) });
const asJob = ({ name, at }) => ({ kind: "job", name, at });
const note = (text) => element("p", { className: "faint" }, text);

/** What the reader has set, which outlasts a change of tab or frame. */
const settings = {
  isFrameOnly: false,
  folded: new Set(),
  orders: {
    frame: { column: 2, descending: true },
    slow: { column: 2, descending: true },
    hierarchy: { column: 2, descending: true },
    jobs: { column: 2, descending: true },
    path: { column: 1 },
    threads: {},
    comparison: {},
    failures: {},
  },
};

/** In the order of `Part` in `gaps.rs`. */
const PARTS = [
  { id: "job", title: "jobs", hint: "A job ran that the frame had to wait for" },
  { id: "queued", title: "queued", hint: "Such a job was ready, and no thread had taken it" },
  { id: "waiting", title: "waiting", hint: "A thread was waking up, or waited for something that is no job" },
  { id: "main", title: "main thread", hint: "The main thread ran code of its own" },
];

/** The frame's time in its four parts. */
function partsBar(frame) {
  const times = PARTS.map(() => 0);
  for (const share of part(frameTable.sharesEnd, frame)) times[shares.part[share]] += shares.time[share];
  const piece = ({ id }, at) => element("span", { className: `part-${id}`, style: `width: ${(100 * times[at]) / (frameTimes[frame] || 1)}%` });
  const key = ({ id, title, hint }, at) => element("span", { title: hint }, element("span", { className: `swatch part-${id}` }), faint(`${title} `), formatTime(times[at]));
  return [element("span", { className: "bar" }, ...PARTS.map(piece)), ...PARTS.map(key)];
}

/** A share of a frame as a label, in the words of the summary. */
function shareLabel({ part, kind, name, at, behind }) {
  if (part === "queued") return { kind: "queue", name: `${name}, queued${behind ? ` behind ${behind.name}` : ""}`, at };
  return part === "waiting" && kind !== "wait" ? { kind: "outside", name: `wait for ${name}`, at } : { kind: kind ?? "main", name, at };
}

function framePanel(app) {
  const { frame } = app;
  const row = (share) => {
    const { id } = PARTS[shares.part[share]];
    const source = labels[shares.label[share]] ?? { name: id === "main" ? "(main thread)" : "(outside the trace)", at: "" };
    return { share, source, label: shareLabel({ ...source, part: id, behind: labels[shares.behind[share]] }) };
  };
  const columns = [
    nameColumn((row) => row.label),
    timeColumn("From", ({ share }) => shares.start[share], "When it first held the frame up"),
    timeColumn("Time", ({ share }) => shares.time[share]),
    column("Share", ({ share }) => shares.time[share] / frameTimes[frame], formatShare),
  ];
  const onPick = ({ share, source }) => (source.kind === "job" ? app.goToJob(shares.job[share]) : app.goToLabel(source));
  const pulled = report.pulled.filter((pulled) => pulled.frame === frame);
  const path = part(frameTable.linksEnd, frame).reduce((sum, link) => sum + links.length[link], 0);
  const speedUp = frameTable.least[frame] > 0 ? `: more cores could make it at most ${formatFactor(frameTimes[frame] / frameTable.least[frame])} as fast` : "";
  const facts = `Work ${formatTime(frameTable.work[frame])}, span ${formatTime(frameTable.span[frame])}${speedUp}.`;
  return [
    ...pulled.map(({ text, job }) => element("p", { className: "pulled" }, ...withCode(text), " ", linkButton("Select it", () => app.goToJob(job)))),
    note(frameTable.start[frame] < cutoff ? facts : `Critical path ${formatTime(path)}. ${facts}`),
    sortableTable(app, { columns, rows: part(frameTable.sharesEnd, frame).map(row), label: (row) => row.label, order: settings.orders.frame, onPick }),
  ];
}

function slowFramesPanel(app) {
  const label = (frame) => shareLabel(frame.cause);
  const columns = [
    { ...nameColumn(label), title: "Cause", hint: "What is furthest above its usual time" },
    column("Frame", (frame) => frame.index, String),
    timeColumn("Frame's time", (frame) => frame.time_ns),
    timeColumn("Cause's time", (frame) => frame.cause.time_ns),
    timeColumn("Usually", (frame) => frame.usual_ns, "The cause's mean time in frames that are not slow"),
  ];
  const onPick = ({ index, cause }) => {
    app.chooseFrame(index);
    if (cause.kind === "job") app.goToJob(cause.job);
    else app.goToLabel(cause);
  };
  const table = sortableTable(app, { columns, rows: report.slow_frames, label, order: settings.orders.slow, onPick });
  return [note(`${counted(report.slow_frames.length, "frame")} took over twice the median.`), table];
}

const parentOfRow = (() => {
  const open = [];
  return report.hierarchy.map(({ depth }, index) => ((open[depth] = index), depth === 0 ? NONE : open[depth - 1]));
})();

function hierarchyPanel(app) {
  const frames = settings.isFrameOnly ? 1 : report.frames.count;
  const rows = (settings.isFrameOnly ? hierarchyOf(app.frame) : report.hierarchy).map((row, index) => ({ ...row, index }));
  const children = new Map();
  for (const row of rows.filter((row) => row.calls > 0)) {
    for (let at = row.index; at !== NONE && !rows[at].isListed; at = parentOfRow[at]) {
      rows[at].isListed = true;
      if (!children.has(parentOfRow[at])) children.set(parentOfRow[at], []);
      children.get(parentOfRow[at]).push(rows[at]);
    }
  }
  // No hit of a search stays folded away.
  const isFolded = (row) => settings.folded.has(row.index) && !app.search.text;
  const below = (parent, compare) => (children.get(parent) ?? []).sort(compare).flatMap((row) => (isFolded(row) ? [row] : [row, ...below(row.index, compare)]));
  const fold = (row, isWanted) => {
    settings.folded[isWanted ? "add" : "delete"](row.index);
    app.showPanel();
  };
  const showName = (_, row) => {
    const button = linkButton(isFolded(row) ? "▸" : "▾", () => fold(row, !isFolded(row)));
    Object.assign(button, { className: "fold", ariaExpanded: !isFolded(row), ariaLabel: "Fold" });
    Object.assign(button.style, { marginLeft: `${row.depth * 16}px`, visibility: children.has(row.index) ? "" : "hidden" });
    return element("span", {}, button, named(row));
  };
  const each = settings.isFrameOnly ? "" : " a frame";
  const columns = [
    { title: "Name", value: (row) => row.name, show: showName },
    column(`Calls${each}`, (row) => row.calls / frames, (calls) => (calls > 0 && calls < 0.01 ? "<0.01" : formatCount(calls))),
    timeColumn(`Time${each}`, (row) => row.total_ns / frames, "Summed over threads"),
    timeColumn(`Self${each}`, (row) => row.self_ns / frames, "Without the jobs, spans and waits in it"),
    column("Share", (row) => row.share, formatShare, "Over 100% for work on several threads at once"),
    timeColumn("All frames", (row) => report.hierarchy[row.index].total_ns, "Its total over the recording"),
  ];
  const onchange = (event) => {
    settings.isFrameOnly = event.target.checked;
    app.showPanel();
  };
  const choice = element("input", { type: "checkbox", checked: settings.isFrameOnly, onchange });
  return [
    element("label", {}, choice, ` Frame ${app.frame} only`),
    sortableTable(app, {
      columns,
      rows,
      label: (row) => row,
      order: settings.orders.hierarchy,
      arrange: (_, compare) => below(NONE, compare),
      onPick: (row) => app.goToLabel(row),
      keys: (row) => ({ ArrowLeft: () => fold(row, true), ArrowRight: () => fold(row, false) }),
    }),
  ];
}

function jobsPanel(app) {
  const frames = report.frames.count;
  const worst = (time, job) => Object.assign(linkButton(formatTime(time), () => app.goToWorstCall(asJob(job))), { title: "Go to this call" });
  const ifAnyHas = (column) => (report.jobs.some((job) => column.value(job)) ? [column] : []);
  const columns = [
    nameColumn(asJob),
    column("Calls", (job) => job.calls, formatCount),
    timeColumn("Work a frame", (job) => job.total_ns / frames, "Summed over threads"),
    timeColumn("Critical a frame", (job) => job.critical_ns / frames, "Its time on the critical path"),
    timeColumn("Median", (job) => job.median_ns, "Of one call"),
    timeColumn("p99", (job) => job.p99_ns, "Of one call"),
    { title: "Worst", hint: "Of one call", value: (job) => job.worst_ns, show: worst },
    timeColumn("All frames", (job) => job.total_ns, "Its work over the recording"),
    ...ifAnyHas(column("Temp", (job) => job.temp_bytes || null, formatSize)),
    ...ifAnyHas(column("Copy", (job) => job.copies[0]?.name, String)),
  ];
  return [sortableTable(app, { columns, rows: report.jobs, label: asJob, order: settings.orders.jobs, onPick: (job) => app.goToLabel(asJob(job)) })];
}

function pathPanel(app) {
  const [start, end] = frameBounds(app.frame);
  const label = (link) => labels[links.label[link]] ?? { kind: "main", name: "(main thread)", at: "" };
  const columns = [
    nameColumn(label),
    timeColumn("Start", (link) => links.start[link] - start),
    timeColumn("Time", (link) => links.length[link]),
    column("Share", (link) => links.length[link] / (end - start), formatShare),
  ];
  const onPick = (link) => (links.job[link] === NONE ? app.timeline.show(links.start[link], endOf(links, link)) : app.goToJob(links.job[link]));
  const table = sortableTable(app, { columns, rows: part(frameTable.linksEnd, app.frame), label, order: settings.orders.path, onPick });
  return [table, note("The time between these steps is in the Frame tab.")];
}

function threadsPanel(app) {
  const rows = part(frameTable.timesEnd, app.frame).map((at, thread) => ({ at, ...report.threads[thread] }));
  const states = ["Busy", "Waiting", "Idle"].map((title) => [title, title.toLowerCase()]);
  const share = (thread, state) => thread[`${state}_ns`] / (thread.busy_ns + thread.waiting_ns + thread.idle_ns || 1);
  const columns = [
    column("Thread", (thread) => thread.name, String),
    ...states.map(([title, state]) => timeColumn(title, (thread) => threadTimes[state][thread.at])),
    ...states.map(([title, state]) => column(`${title}, all frames`, (thread) => share(thread, state), formatShare)),
  ];
  return [sortableTable(app, { columns, rows, label: ({ name }) => ({ name, at: "" }), order: settings.orders.threads })];
}

function graphPanel(app) {
  const omitted = frameTable.omitted[app.frame];
  if (part(frameTable.nodesEnd, app.frame).length === 0) return [note("No job was scheduled in this frame.")];
  const hint = `Point at an arrow, or select a job, for the cause.${omitted ? ` ${formatCount(omitted)} lighter jobs are not shown.` : ""}`;
  return [drawGraph(app.frame, app.search, (job) => app.goToJob(job)), note(hint)];
}

function comparisonPanel(app) {
  const { frame, jobs: rows } = report.comparison;
  const columns = [
    nameColumn(asJob),
    timeColumn("Old work a frame", (job) => job.old_ns),
    timeColumn("New", (job) => job.new_ns),
    column("Old over new", (job) => job.old_over_new, formatFactor),
    column("Median call", (job) => job.median_old_over_new, formatFactor),
  ];
  return [
    element("p", {}, `The median frame went from ${formatTime(frame.old_ns)} to ${formatTime(frame.new_ns)}: ${formatFactor(frame.old_over_new)}.`),
    sortableTable(app, { columns, rows, label: asJob, order: settings.orders.comparison }),
  ];
}

/** For the failures, or for the cancellations. Those that are alike share a row. */
const stoppedPanel = (rows) => (app) => {
  const label = ({ name, has_other_names, outcome, message, at }) =>
    asJob({ name: `${name}${has_other_names ? " and others" : ""} ${outcome}${message && `: ${message}`}`, at });
  const columns = [nameColumn(label), column("Times", (row) => row.times, formatCount), column("First frame", (row) => row.frame, String)];
  return [sortableTable(app, { columns, rows, label, order: settings.orders.failures, onPick: (row) => app.visit(row) })];
};

/** For a panel about one frame, which the page may not reach back to. */
const ofFrame = (panel) => (app) =>
  isBeforeCutoff(app.frame) ? [note(`This frame is before the page's timeline; pass --frame ${app.frame} to see it in the summary.`)] : panel(app);

const PANELS = {
  Frame: ofFrame(framePanel),
  ...(report.slow_frames.length > 0 && { "Slow frames": slowFramesPanel }),
  Hierarchy: (app) => (settings.isFrameOnly && isBeforeCutoff(app.frame) ? [hierarchyPanel(app)[0], ...ofFrame()(app)] : hierarchyPanel(app)),
  Jobs: jobsPanel,
  "Critical path": ofFrame(pathPanel),
  Threads: ofFrame(threadsPanel),
  Graph: ofFrame(graphPanel),
  ...(report.comparison && { Comparison: comparisonPanel }),
  ...(failures.length > 0 && { Failures: stoppedPanel(failures) }),
  ...(cancellations.length > 0 && { Cancellations: stoppedPanel(cancellations) }),
};

function adviceCards(app) {
  const card = (advice) =>
    element(
      "article",
      {},
      element("b", {}, ...withCode(advice.finding), " ", element("span", { className: "place" }, advice.at)),
      element(
        "p",
        {},
        element("span", { className: "critical" }, `${formatTime(advice.at_stake_ns)} a frame at stake (${formatShare(advice.share)}) `),
        linkButton(`Show frame ${advice.frame}`, () => app.visit(advice)),
      ),
      element("p", { className: "faint" }, ...withCode(advice.evidence)),
      element("p", {}, ...withCode(advice.fix)),
    );
  return report.advice.length > 0 ? report.advice.slice(0, ROW_LIMIT).map(card) : [note("None.")];
}
