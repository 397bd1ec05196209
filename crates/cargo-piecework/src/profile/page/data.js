"use strict";
// The trace as columns of numbers, and the ways to look things up in them.

const NONE = -1;
const REASONS = ["read after write", "write after write", "write after read", "after", "schedules"];
const SCHEDULES = REASONS.indexOf("schedules");

/** Characters that would not show, or would reorder their neighbours. */
const UNPRINTABLE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

const data = JSON.parse(document.getElementById("data").textContent);
const { cutoff, tables } = data;
const [report, labels, failures, cancellations] = JSON.parse(JSON.stringify([data.report, data.labels, data.failures, data.cancellations]), (_, value) =>
  typeof value === "string" ? value.replace(UNPRINTABLE, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`) : value,
);

const [FIRST_DIGIT, FIRST_LAST_DIGIT, BACKSLASH, IN_PLACE_OF_BACKSLASH, REPEAT] = [..."?_\\!*"].map((c) => c.charCodeAt(0));

/** Reads a column that `table.rs` wrote. Most of the time goes on fresh memory, so the array is narrow. */
function unpackColumn(text, count, greatest) {
  const column = new (greatest < 2 ** 7 ? Int8Array : greatest < 2 ** 31 ? Int32Array : Float64Array)(count);
  let row = 0, number = 0, difference = 0;
  for (let at = 0, value = 0, scale = 1, isRepeat = false; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === REPEAT) {
      isRepeat = true;
    } else if (code < FIRST_LAST_DIGIT) {
      value += ((code === IN_PLACE_OF_BACKSLASH ? BACKSLASH : code) - FIRST_DIGIT) * scale;
      scale *= 32;
    } else {
      value += (code - FIRST_LAST_DIGIT) * scale;
      if (!isRepeat) difference = value & 1 ? (1 - value) / 2 : value / 2;
      for (let times = isRepeat ? value : 1; times > 0; times--) column[row++] = number += difference;
      value = 0;
      scale = 1;
      isRepeat = false;
    }
  }
  while (row < count) column[row++] = number += difference;
  return column;
}

/** Each column is read when it is first used. Half of them are only for a selected job. */
function unpack([count, columns]) {
  const table = { count };
  for (const [name, greatest, text] of columns) {
    let column;
    Object.defineProperty(table, name, { get: () => (column ??= unpackColumn(text, count, greatest)) });
  }
  return table;
}

const [slices, jobs, edges, frameTable, threadTimes, shares, links, nodes, arrows] = [
  "slices", "jobs", "edges", "frames", "threadTimes", "shares", "links", "nodes", "arrows",
].map((name) => unpack(tables[name]));
const frameTimes = report.frames.times_ns;

/** The first position below `count` for which `isBefore` is false. */
function partitionPoint(count, isBefore, low = 0) {
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The positions of `row`'s part of another table, given the column of where each part ends. */
function part(ends, row) {
  const first = row === 0 ? 0 : ends[row - 1];
  return Array.from({ length: ends[row] - first }, (_, offset) => first + offset);
}

/** The positions below `count` that pass `test`. */
function positions(count, test) {
  const found = [];
  for (let at = 0; at < count; at++) if (test(at)) found.push(at);
  return found;
}

const endOf = (table, row) => table.start[row] + table.length[row];
const kindOf = (slice) => labels[slices.label[slice]].kind;
const frameBounds = (frame) => [frameTable.start[frame], frameTable.start[frame] + frameTimes[frame]];
const isBeforeCutoff = (frame) => frameBounds(frame)[1] < cutoff;
/** The report's frame, if the timeline reaches back to it. */
const openingFrame = isBeforeCutoff(report.frame.index) ? frameTimes.length - 1 : report.frame.index;
const frameAt = (time) => Math.max(0, partitionPoint(frameTable.count, (at) => frameTable.start[at] <= time) - 1);

/** How much of a slice lies in a frame. */
function timeInFrame(slice, frame) {
  const [start, end] = frameBounds(frame);
  return Math.max(0, Math.min(end, endOf(slices, slice)) - Math.max(start, slices.start[slice]));
}

const isInFrame = (slice, frame) => timeInFrame(slice, frame) > 0 || frameAt(slices.start[slice]) === frame;

function slicesOf({ kind, name, at }) {
  const wanted = labels.findIndex((label) => label.kind === kind && label.name === name && label.at === at);
  const column = slices.label;
  return positions(slices.count, (slice) => column[slice] === wanted);
}

/** The row of `jobs` for a job's number, or NONE if the page does not have it. */
function jobRow(job) {
  const row = partitionPoint(jobs.count, (at) => jobs.id[at] < job);
  return jobs.id[row] === job ? row : NONE;
}

const readyAt = (job) => jobs.scheduled[jobRow(job)] + jobs.delay[jobRow(job)] || 0;

function jobLabel(job) {
  return labels[jobs.label[jobRow(job)]] ?? { kind: "job", name: "an earlier job", at: "" };
}

/** For each of the `wanted` jobs, the slices in which it ran, earliest first. */
function stretchesOf(wanted) {
  const found = new Map(wanted.map((job) => [job, []]));
  for (let slice = 0; slice < slices.count; slice++) {
    const list = found.get(slices.job[slice]);
    if (list && kindOf(slice) === "job") list.push(slice);
  }
  for (const list of found.values()) list.sort((a, b) => slices.start[a] - slices.start[b]);
  return found;
}

/** The edges into and out of `job`, each with the job at its other end. */
function neighbours(job) {
  const row = jobRow(job);
  const owner = (edge) => jobs.id[partitionPoint(jobs.count, (at) => jobs.edgesEnd[at] <= edge)];
  return {
    before: (row === NONE ? [] : part(jobs.edgesEnd, row)).map((edge) => ({ edge, job: edges.job[edge] })),
    after: positions(edges.count, (edge) => edges.job[edge] === job).map((edge) => ({ edge, job: owner(edge) })),
  };
}

/** The hierarchy's figures for what lies in `frame`, by the rules of `hierarchy.rs`. */
function hierarchyOf(frame) {
  const [start, end] = frameBounds(frame);
  const rows = report.hierarchy.map((row) => ({ ...row, calls: 0, total_ns: 0, self_ns: 0, thread: NONE, until: 0 }));
  const [seen, open, { start: starts, length: lengths }] = [new Set(), [], slices];
  for (let slice = 0; slice < slices.count; slice++) {
    if (starts[slice] > end || starts[slice] + lengths[slice] < start || slices.row[slice] === NONE || !isInFrame(slice, frame)) continue;
    const [row, time, depth] = [rows[slices.row[slice]], timeInFrame(slice, frame), slices.depth[slice]];
    const job = row.kind === "job" ? slices.job[slice] : NONE;
    if (job === NONE ? !slices.continued[slice] || row.calls === 0 : !seen.has(job)) row.calls++;
    seen.add(job);
    row.self_ns += time;
    if (open[depth - 1]) open[depth - 1].self_ns -= time;
    open[depth] = row;
    if (slices.thread[slice] !== row.thread || starts[slice] >= row.until) {
      row.total_ns += time;
      [row.thread, row.until] = [slices.thread[slice], endOf(slices, slice)];
    }
  }
  for (const row of rows) row.share = row.total_ns / (end - start || 1);
  return rows;
}
