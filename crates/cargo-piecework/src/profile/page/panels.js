"use strict";
// The tabs under the timeline. Each takes the application and returns its elements.

const column = (title, value, format) => ({ title, value, show: (found) => (found == null ? "-" : format(found)) });
const timeColumn = (title, value) => column(title, value, formatTime);
const nameColumn = (label) => ({ title: "Name", value: (row) => label(row).name, show: (_, row) => named(label(row)) });
const asJob = ({ name, at }) => ({ kind: "job", name, at });
const note = (text) => element("p", { className: "faint" }, text);

/** What the reader has set, which outlasts a change of tab or frame. */
const settings = {
  isFrameOnly: false,
  folded: new Set(),
  orders: { hierarchy: { column: 2, descending: true }, jobs: { column: 2, descending: true }, path: { column: 1 }, threads: {}, comparison: {}, failures: {} },
};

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
  const below = (parent, compare) =>
    (children.get(parent) ?? []).sort(compare).flatMap((row) => (settings.folded.has(row.index) ? [row] : [row, ...below(row.index, compare)]));

  const showName = (_, row) => {
    const isFolded = settings.folded.has(row.index);
    const onclick = (event) => {
      event.stopPropagation();
      settings.folded[isFolded ? "delete" : "add"](row.index);
      app.showPanel();
    };
    const fold = element("button", { className: "fold", onclick, ariaExpanded: !isFolded }, isFolded ? "▸" : "▾");
    Object.assign(fold.style, { marginLeft: `${row.depth * 16}px`, visibility: children.has(row.index) ? "" : "hidden" });
    return element("span", {}, fold, named(row));
  };
  const columns = [
    { title: "Name", value: (row) => row.name, show: showName },
    column("Calls", (row) => row.calls / frames, formatCount),
    timeColumn("Total", (row) => row.total_ns / frames),
    timeColumn("Self", (row) => row.self_ns / frames),
    column("Share", (row) => row.share, formatShare),
  ];
  const onchange = (event) => {
    settings.isFrameOnly = event.target.checked;
    app.showPanel();
  };
  const choice = element("input", { type: "checkbox", checked: settings.isFrameOnly, onchange });
  const arrange = (_, compare) => below(NONE, compare);
  return [
    element("label", {}, choice, ` Frame ${app.frame} only `, faint("(otherwise the mean of all frames)")),
    sortableTable({ columns, rows, order: settings.orders.hierarchy, arrange, onPick: (row) => app.search(row.name) }),
  ];
}

function jobsPanel(app) {
  const frames = report.frames.count;
  const columns = [
    nameColumn(asJob),
    column("Calls", (job) => job.calls, formatCount),
    timeColumn("Work a frame", (job) => job.total_ns / frames),
    timeColumn("Critical a frame", (job) => job.critical_ns / frames),
    timeColumn("Median", (job) => job.median_ns),
    timeColumn("p99", (job) => job.p99_ns),
    { title: "Worst", value: (job) => job.worst_ns, show: (time, job) => linkButton(formatTime(time), () => app.visitWorstCall(job)) },
    timeColumn("All frames", (job) => job.total_ns),
    column("Temp", (job) => job.temp_bytes || null, formatSize),
    column("Copy", (job) => job.copies[0]?.name, String),
  ];
  return [sortableTable({ columns, rows: report.jobs, order: settings.orders.jobs, onPick: (job) => app.search(job.name) })];
}

function pathPanel(app) {
  const [start, end] = frameBounds(app.frame);
  const columns = [
    nameColumn((link) => labels[links.label[link]] ?? { kind: "span", name: "(main thread)", at: "" }),
    timeColumn("Start", (link) => links.start[link] - start),
    timeColumn("Time", (link) => links.length[link]),
    column("Share", (link) => links.length[link] / (end - start), formatShare),
  ];
  const onPick = (link) => (links.job[link] === NONE ? app.timeline.show(links.start[link], endOf(links, link)) : app.selectJob(links.job[link]));
  return [sortableTable({ columns, rows: part(frameTable.linksEnd, app.frame), order: settings.orders.path, onPick })];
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
  return [sortableTable({ columns, rows, order: settings.orders.threads })];
}

function graphPanel(app) {
  const omitted = frameTable.omitted[app.frame];
  if (part(frameTable.nodesEnd, app.frame).length === 0) return [note("No job was scheduled in this frame.")];
  const hint = `Point at an arrow for its cause.${omitted ? ` ${formatCount(omitted)} lighter jobs are not shown.` : ""}`;
  return [drawGraph(app.frame, (job) => app.selectJob(job)), note(hint)];
}

function comparisonPanel() {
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
    sortableTable({ columns, rows, order: settings.orders.comparison }),
  ];
}

function failuresPanel(app) {
  const label = ({ name, outcome, message, at }) => asJob({ name: `${name} ${outcome}${message && `: ${message}`}`, at });
  const columns = [nameColumn(label), column("Frame", (failure) => failure.frame, String)];
  const onPick = (failure) => app.visit(failure);
  return [sortableTable({ columns, rows: report.failures, order: settings.orders.failures, onPick })];
}

/** For a panel about one frame, which the page may not reach back to. */
const ofFrame = (panel) => (app) =>
  isBeforeCutoff(app.frame) ? [note(`This frame is before the page's timeline; pass --frame ${app.frame} to see it in the summary.`)] : panel(app);

const PANELS = {
  Hierarchy: hierarchyPanel,
  Jobs: jobsPanel,
  "Critical path": ofFrame(pathPanel),
  Threads: ofFrame(threadsPanel),
  Graph: ofFrame(graphPanel),
  ...(report.comparison && { Comparison: comparisonPanel }),
  ...(report.failures.length > 0 && { Failures: failuresPanel }),
};

/** Sets what stands between backticks as code. */
const withCode = (text) => text.split("`").map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));

function adviceCards(app) {
  const card = (advice) =>
    element(
      "article",
      {},
      element("b", {}, ...withCode(advice.finding), element("span", { className: "place" }, advice.at)),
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
