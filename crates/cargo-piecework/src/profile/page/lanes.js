"use strict";
// Where slices go on the timeline, and how to visit only those that a screen can show.
//
// A lane is one depth of one thread: a list of rows of a table, in order and not overlapping.

const [LOWEST_LANE, HIGHEST_LANE] = [13, 20];
/** Above each thread's lanes, for the line of the critical path. */
const THREAD_GAP = 4;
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

const firstEndingAfter = (table, lane, time, from = 0) => partitionPoint(lane.length, (at) => endOf(table, lane[at]) <= time, from);

/**
 * Calls `visit(row, left, width)` for what is visible of `lane`. Of the rows that end within one
 * pixel only the first is visited, so the cost follows the screen's width, not the trace's length.
 */
function eachVisible(table, lane, view, visit) {
  let at = firstEndingAfter(table, lane, view.start);
  while (at < lane.length) {
    const left = Math.max(-2, (table.start[lane[at]] - view.start) / view.scale);
    if (left > view.width) break;
    const right = Math.min(view.width + 2, Math.max(left + 1, (endOf(table, lane[at]) - view.start) / view.scale));
    visit(lane[at], left, right - left);
    at = firstEndingAfter(table, lane, view.start + right * view.scale, at + 1);
  }
}

const distanceTo = (slice, time) => Math.max(slices.start[slice] - time, time - endOf(slices, slice), 0);

/** The slice of `lane` that is nearest to `time`, or NONE. */
function nearest(lane, time) {
  const next = firstEndingAfter(slices, lane, time);
  return lane.slice(Math.max(0, next - 1), next + 1).sort((a, b) => distanceTo(a, time) - distanceTo(b, time))[0] ?? NONE;
}

/** Gives each thread only the lanes that have been in view, and makes them low if all threads then fit. */
class Layout {
  laneHeight = HIGHEST_LANE;
  /** How many lanes each thread has. */
  depths = allLanes.map(() => 1);
  /** The top of each thread, and last the bottom of them all. */
  tops = [];

  /** The height that shows a frame's lanes at their highest, with a few to spare for other frames. */
  static heightFor(frame) {
    const [layout, width, spare] = [new Layout(), 1000, 2];
    layout.update({ start: frameTable.start[frame], scale: frameTimes[frame] / width || 1, width }, Infinity);
    return layout.tops.at(-1) + spare * HIGHEST_LANE;
  }

  /** Lanes are added while the view moves, and taken away only by this, so that they do not jump about. */
  reset() {
    this.depths.fill(1);
  }

  include(slice) {
    const thread = slices.thread[slice];
    this.depths[thread] = Math.max(this.depths[thread], Math.min(slices.depth[slice] + 1, DEPTH_LIMIT));
  }

  update(view, height) {
    allLanes.forEach((lanes, thread) => {
      // Sleep alone is not worth a lane.
      const include = (slice) => kindOf(slice) !== "sleep" && this.include(slice);
      for (let depth = lanes.length - 1; depth >= this.depths[thread]; depth--) eachVisible(slices, lanes[depth], view, include);
    });
    const room = height - RULER_HEIGHT - this.depths.length * THREAD_GAP;
    const fitting = Math.floor(room / this.depths.reduce((sum, depth) => sum + depth));
    this.laneHeight = Math.max(LOWEST_LANE, Math.min(HIGHEST_LANE, fitting));
    this.tops = [RULER_HEIGHT];
    for (const depth of this.depths) this.tops.push(this.tops.at(-1) + THREAD_GAP + depth * this.laneHeight);
  }

  laneTop(thread, depth) {
    return this.tops[thread] + THREAD_GAP + Math.min(depth, this.depths[thread] - 1) * this.laneHeight;
  }

  topOf(slice) {
    return this.laneTop(slices.thread[slice], slices.depth[slice]);
  }

  /** The slice within `reach` of `time` at height `y`, or NONE. */
  sliceAt(time, reach, y) {
    const thread = partitionPoint(this.tops.length, (at) => this.tops[at] <= y) - 1;
    const depth = Math.max(0, Math.floor((y - this.tops[thread] - THREAD_GAP) / this.laneHeight));
    const slice = nearest(allLanes[thread]?.[depth] ?? [], time);
    return slice !== NONE && distanceTo(slice, time) <= reach ? slice : NONE;
  }
}

/** The slice that an arrow key leads to: `right` along its lane, or `down` to a lane with one in `bounds`. */
function besideSlice(slice, right, down, [start, end]) {
  const isInBounds = (other) => other !== NONE && slices.start[other] < end && endOf(slices, other) > start;
  const isAwake = (other) => kindOf(other) !== "sleep";
  const lanes = allLanes.flat();
  if (slice === NONE) {
    const firsts = lanes.map((lane) => lane[firstEndingAfter(slices, lane, start)] ?? NONE);
    return firsts.find(isInBounds) ?? NONE;
  }
  const own = allLanes[slices.thread[slice]][Math.min(slices.depth[slice], DEPTH_LIMIT - 1)];
  if (right !== 0) {
    let at = partitionPoint(own.length, (at) => own[at] < slice) + right;
    while (at in own && !isAwake(own[at])) at += right;
    return own[at] ?? slice;
  }
  const middle = (Math.max(start, slices.start[slice]) + Math.min(end, endOf(slices, slice))) / 2;
  for (let at = lanes.indexOf(own) + down; at in lanes; at += down) {
    const next = firstEndingAfter(slices, lanes[at], middle);
    const near = lanes[at].slice(Math.max(0, next - 2), next + 3).filter((other) => isAwake(other) && isInBounds(other));
    if (near.length > 0) return nearest(near, middle);
  }
  return slice;
}
