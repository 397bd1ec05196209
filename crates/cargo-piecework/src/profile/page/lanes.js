"use strict";
// Where slices go on the timeline, and how to visit only those that a screen can show.
//
// A lane is one depth of one thread: a list of rows of a table, in order and not overlapping.

const LANE_HEIGHT = 20;
const THREAD_HEAD = 20;
const RULER_HEIGHT = 18;

/** Deeper slices are counted in the tables but not drawn. */
const DEPTH_LIMIT = 24;

/** For each thread, for each depth, the slices that pass `test`. */
function lanesOf(test) {
  const threads = report.threads.map(() => [[]]);
  for (let slice = 0; slice < slices.count; slice++) {
    if (slices.depth[slice] >= DEPTH_LIMIT || !test(slice)) continue;
    const lanes = threads[slices.thread[slice]];
    while (lanes.length <= slices.depth[slice]) lanes.push([]);
    lanes[slices.depth[slice]].push(slice);
  }
  return threads;
}

const allLanes = lanesOf(() => true);

/** The top of each thread, and last the bottom of them all. */
const threadTops = allLanes.reduce(
  (tops, lanes) => (tops.push(tops.at(-1) + THREAD_HEAD + lanes.length * LANE_HEIGHT + 4), tops),
  [RULER_HEIGHT],
);

const laneTop = (thread, depth) => threadTops[thread] + THREAD_HEAD + Math.min(depth, DEPTH_LIMIT - 1) * LANE_HEIGHT;

/**
 * Calls `visit(row, left, width)` for what is visible of `lane`. Of the rows that end within one
 * pixel only the first is visited, so the cost follows the screen's width, not the trace's length.
 */
function eachVisible(table, lane, view, visit) {
  const firstEndingAfter = (time, from) => partitionPoint(lane.length, (at) => endOf(table, lane[at]) <= time, from);
  let at = firstEndingAfter(view.start, 0);
  while (at < lane.length) {
    const left = Math.max(-2, (table.start[lane[at]] - view.start) / view.scale);
    if (left > view.width) break;
    const right = Math.min(view.width + 2, Math.max(left + 1, (endOf(table, lane[at]) - view.start) / view.scale));
    visit(lane[at], left, right - left);
    at = firstEndingAfter(view.start + right * view.scale, at + 1);
  }
}

/** The slice within `reach` of `time` at height `y`, or NONE. */
function sliceAt(time, reach, y) {
  const thread = partitionPoint(threadTops.length, (at) => threadTops[at] <= y) - 1;
  const lane = allLanes[thread]?.[Math.floor((y - laneTop(thread, 0)) / LANE_HEIGHT)] ?? [];
  const next = partitionPoint(lane.length, (at) => endOf(slices, lane[at]) < time);
  const distance = (slice) => Math.max(slices.start[slice] - time, time - endOf(slices, slice), 0);
  const near = lane.slice(Math.max(0, next - 1), next + 1).filter((slice) => distance(slice) <= reach);
  return near.sort((a, b) => distance(a) - distance(b))[0] ?? NONE;
}
