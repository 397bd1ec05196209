"use strict";
// What the page says about the selected job, span or wait.

/** A job may have millions of neighbours. This many on each side get an arrow, and a few a link. */
const ARROW_LIMIT = 200;
const LINK_LIMIT = 12;

const line = (...content) => element("div", {}, ...content);
const lastToEnd = (stretches) => stretches.reduce((last, slice) => (endOf(slices, slice) > endOf(slices, last) ? slice : last), stretches[0]);

/**
 * Returns `{ content, selected, arrows }`: the elements, and what the timeline should mark.
 * A job that did not run has no `slice`, and a span or wait no `job`.
 */
function describeSelection(app, { slice, job }) {
  if (job !== NONE) return describeJob(app, job, slice);
  if (slice === NONE) return { content: [faint("Select a job to see what it follows and what follows it.")], selected: [], arrows: [] };
  const content = [element("b", {}, named(labels[slices.label[slice]])), line(timeOnThread(slice))];
  if (kindOf(slice) === "temp-overflow") content.push(line(`for a request of ${formatSize(slices.amount[slice])}`));
  if (slices.job[slice] !== NONE) content.push(...list("Waits for", [jobLink(app, slices.job[slice])]));
  return { content, selected: [slice], arrows: [] };
}

function timeOnThread(slice) {
  const self = slices.nested[slice] > 0 ? `, self ${formatTime(slices.length[slice] - slices.nested[slice])},` : "";
  return `${formatTime(slices.length[slice])}${self} on ${report.threads[slices.thread[slice]].name}`;
}

function describeJob(app, job, slice) {
  const { before, after } = neighbours(job);
  const drawnAfter = after.slice(0, ARROW_LIMIT).map((other) => other.job);
  const stretches = stretchesOf([job, ...before.map((other) => other.job), ...drawnAfter]);
  const [own, row] = [stretches.get(job), jobRow(job)];
  const endOfJob = (id) => (stretches.get(id).length > 0 ? endOf(slices, lastToEnd(stretches.get(id))) : readyAt(id));
  for (const other of before) other.end = endOfJob(other.job);
  before.sort((a, b) => b.end - a.end);
  const blocker = jobs.delay[row] > 0 ? before[0] : undefined;

  const item = (other) => {
    const first = stretches.get(other.job)[0];
    const frame = first !== undefined ? frameAt(slices.start[first]) : jobRow(other.job) === NONE ? app.frame : frameAt(readyAt(other.job));
    const container = labels[edges.container[other.edge]]?.name;
    const cause = faint(` (${REASONS[edges.why[other.edge]]}${container ? `: ${container}` : ""})`);
    return element(
      "span",
      {},
      jobLink(app, other.job),
      frame === app.frame ? "" : ` in frame ${frame}`,
      other === blocker ? element("span", { className: "critical" }, " held it up") : "",
      Object.assign(cause, { title: reasonOf(edges, other.edge) }),
    );
  };
  const waitItem = (wait) => {
    const label = labels[slices.label[wait]];
    return element("span", { title: label.at }, linkButton(displayName(label), () => app.goTo(wait)), faint(` ${timeOnThread(wait)}`));
  };
  const { named: waits, around } = waitsOn(job, after, endOfJob(job));
  const followers = [...waits.slice(0, LINK_LIMIT).map(waitItem), ...after.slice(0, LINK_LIMIT).map(item)];
  const facts = factsOfJob(job, slice, own).map((fact) => line(fact));
  const content = [
    element("b", {}, named(jobLabel(job))),
    ...facts.slice(0, 1),
    ...(jobs.parent[row] >= 0 ? list("Started by", [jobLink(app, jobs.parent[row])]) : []),
    ...list("Follows", before.slice(0, LINK_LIMIT).map(item), before.length),
    ...(followers.length > 0 || around.length === 0 ? list("Followed by", followers, waits.length + after.length) : []),
    ...(around.length > 0 ? list("Ended during", around.slice(0, LINK_LIMIT).map(waitItem)) : []),
    ...(facts.length > 1 ? list("Details", facts.slice(1)) : []),
  ];
  const pairs = [...before.slice(0, ARROW_LIMIT).map((other) => [lastToEnd(stretches.get(other.job)), own[0]]), ...drawnAfter.map((id) => [lastToEnd(own), stretches.get(id)[0]])];
  const selected = slice === NONE ? [] : [slice, ...own.filter((other) => other !== slice)];
  // Arrows to other frames would only run off the screen.
  return { content, selected, arrows: pairs.filter((pair) => pair.every((end) => end !== undefined && isInFrame(end, app.frame))) };
}

function factsOfJob(job, slice, own) {
  const [row, label] = [jobRow(job), jobLabel(job)];
  const failure = report.failures.find((failure) => failure.job === job);
  const facts = [failure && `${failure.outcome}${failure.message && `: ${failure.message}`}`];
  if (slice !== NONE) {
    const batches = slices.amount[slice] > 0 && counted(slices.amount[slice], "batch", "batches");
    const temp = jobs.temp[row] > 0 && `Temp ${formatSize(jobs.temp[row])}`;
    facts.push(timeOnThread(slice), [batches, labels[slices.copy[slice]]?.name, temp].filter(Boolean).join(" · "));
  }
  if (own.length > 1) {
    const [work, threads] = [own.reduce((sum, stretch) => sum + slices.length[stretch], 0), new Set(own.map((stretch) => slices.thread[stretch]))];
    const time = endOf(slices, lastToEnd(own)) - slices.start[own[0]];
    facts.push(`The call took ${formatTime(time)}: ${formatTime(work)} of work on ${counted(threads.size, "thread")}`);
  }
  if (jobs.scheduled[row] >= 0) {
    const how = jobs.background[row] ? " in the background" : "";
    const queued = own.length > 0 ? `, queued for ${formatTime(Math.max(0, slices.start[own[0]] - readyAt(job)))}` : "";
    facts.push(`Scheduled${how} by ${report.threads[jobs.thread[row]].name} in frame ${frameAt(jobs.scheduled[row])}, ready ${formatTime(jobs.delay[row])} later${queued}`);
  }
  const summary = report.jobs.find((summary) => summary.name === label.name && summary.at === label.at);
  if (summary) facts.push(`In all frames: ${counted(summary.calls, "call")}, ${formatTime(summary.total_ns)} of work`);
  return facts.filter(Boolean);
}

/**
 * The waits that name `job`, or a combined handle that has it; and those for several jobs, on the
 * thread that scheduled it, in which it ended.
 */
function waitsOn(job, after, end) {
  const handles = after.slice(0, ARROW_LIMIT).map((other) => other.job).filter((id) => jobLabel(id).name === "combined handle");
  const [wanted, thread, waits] = [new Set([job, ...handles]), jobs.thread[jobRow(job)], { named: [], around: [] }];
  // A parallel job's first thread waits for its others, which is no news.
  const isWait = labels.map((label) => label.kind === "wait" && label.name !== "parallel loop");
  for (let slice = 0; slice < slices.count; slice++) {
    if (!isWait[slices.label[slice]]) continue;
    if (wanted.has(slices.job[slice])) waits.named.push(slice);
    else if (slices.job[slice] === NONE && slices.thread[slice] === thread && distanceTo(slice, end) === 0) waits.around.push(slice);
  }
  return waits;
}

function list(title, items, count = items.length) {
  const rest = count > items.length ? [`and ${formatCount(count - items.length)} more`] : count === 0 ? ["nothing"] : [];
  return [element("h3", {}, title), element("ul", {}, ...[...items, ...rest].map((item) => element("li", {}, item)))];
}

const jobLink = (app, job) => (jobRow(job) === NONE ? jobLabel(job).name : linkButton(jobLabel(job).name, () => app.goToJob(job)));
