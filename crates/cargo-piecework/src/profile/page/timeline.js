"use strict";
// Each thread's time, with zoom and pan.

/** Nanoseconds per pixel at the closest zoom. */
const FINEST_SCALE = 0.05;
/** A press that moves less than this many pixels is a click. */
const CLICK_SLOP = 4;
const ARROW_INSET = 18;

class Timeline {
  view = { start: 0, scale: 1, width: 1, top: 0 };
  /** Lanes of the slices that match the search, if there is one. */
  hits = null;
  selected = [];
  /** Pairs of slices. */
  arrows = [];
  #frame = 0;
  #criticalLanes = [];
  #criticalJobs = new Set();
  #colors = labels.map(colorOf);
  #isDue = false;

  constructor(canvas, onSelect) {
    this.canvas = canvas;
    this.resize();
    this.#listen(onSelect);
  }

  resize() {
    this.canvas.style.height = `${Math.min(threadTops.at(-1), Math.max(160, innerHeight * 0.42))}px`;
    const width = Math.max(1, this.canvas.clientWidth);
    Object.assign(this.view, { width, scale: (this.view.scale * this.view.width) / width });
    this.redraw();
  }

  /** Lights the frame's critical path. */
  setFrame(frame) {
    const path = part(frameTable.linksEnd, frame);
    this.#frame = frame;
    this.#criticalJobs = new Set(path.map((link) => links.job[link]).filter((job) => job !== NONE));
    this.#criticalLanes = report.threads.map(() => []);
    for (const link of path) this.#criticalLanes[links.thread[link]].push(link);
    this.redraw();
  }

  /** Fits the interval, with a margin. */
  show(start, end) {
    this.view.scale = Math.max(FINEST_SCALE, ((end - start) * 1.04) / this.view.width);
    this.view.start = (start + end - this.view.scale * this.view.width) / 2;
    this.redraw();
  }

  /** Moves and zooms only as far as it takes to make the slice plain to see. */
  reveal(slice) {
    const { view } = this;
    const [start, length] = [slices.start[slice], slices.length[slice]];
    const isInView = start >= view.start && start + length <= view.start + view.width * view.scale;
    if (!isInView || length / view.scale < 6) this.show(start - 2 * length, start + 3 * length);
    const top = laneTop(slices.thread[slice], slices.depth[slice]) - view.top;
    if (top < RULER_HEIGHT || top + LANE_HEIGHT > this.canvas.clientHeight) this.pan(0, top - 2 * RULER_HEIGHT);
  }

  zoom(factor, x = this.view.width / 2) {
    const { view } = this;
    const coarsest = (frameBounds(frameTable.count - 1)[1] * 2 + 1e3) / view.width;
    const scale = Math.min(coarsest, Math.max(FINEST_SCALE, view.scale * factor));
    Object.assign(view, { start: view.start + x * (view.scale - scale), scale });
    this.redraw();
  }

  pan(right, down = 0) {
    const { view } = this;
    view.start += right * view.scale;
    view.top = Math.max(0, Math.min(view.top + down, threadTops.at(-1) - this.canvas.clientHeight));
    this.redraw();
  }

  redraw() {
    if (!this.#isDue) requestAnimationFrame(() => this.draw());
    this.#isDue = true;
  }

  draw() {
    this.#isDue = false;
    const context = prepare(this.canvas);
    context.save();
    context.translate(0, -this.view.top);
    allLanes.forEach((_, thread) => {
      const isVisible = threadTops[thread + 1] > this.view.top && threadTops[thread] < this.view.top + this.canvas.clientHeight;
      if (isVisible) this.#drawThread(context, thread);
    });
    this.#drawSelection(context);
    context.restore();
    this.#drawFrames(context);
    context.fillStyle = THEME.ink;
    report.threads.forEach(({ name }, thread) => context.fillText(name, 6, threadTops[thread] + 9 - this.view.top));
    this.#drawRuler(context);
    this.#drawScrollThumb(context);
  }

  /** Shows that there are more threads than fit. */
  #drawScrollThumb(context) {
    const share = this.canvas.clientHeight / threadTops.at(-1);
    context.fillStyle = THEME.faint;
    if (share < 0.99) context.fillRect(this.view.width - 6, this.view.top * share, 5, this.canvas.clientHeight * share);
  }

  #x(time) {
    return (time - this.view.start) / this.view.scale;
  }

  #drawThread(context, thread) {
    const top = threadTops[thread];
    context.fillStyle = THEME.line;
    context.fillRect(0, top, this.view.width, 1);
    context.fillStyle = THEME.critical;
    eachVisible(links, this.#criticalLanes[thread] ?? [], this.view, (_, left, width) =>
      context.fillRect(left, top + THREAD_HEAD - 4, width, 3),
    );
    allLanes[thread].forEach((lane, depth) => {
      const y = laneTop(thread, depth);
      context.globalAlpha = this.hits ? 0.3 : 1;
      eachVisible(slices, lane, this.view, (slice, left, width) => this.#drawSlice(context, slice, left, y, width));
      context.globalAlpha = 1;
      eachVisible(slices, this.hits?.[thread][depth] ?? [], this.view, (slice, left, width) => {
        this.#drawSlice(context, slice, left, y, width);
        context.fillStyle = THEME.hit;
        context.fillRect(left, y + LANE_HEIGHT - 4, width, 3);
      });
    });
  }

  #drawSlice(context, slice, left, y, width) {
    const label = labels[slices.label[slice]];
    const isCritical = label.kind === "job" && this.#criticalJobs.has(slices.job[slice]);
    context.fillStyle = isCritical && width < 5 ? THEME.critical : this.#colors[slices.label[slice]];
    context.fillRect(left, y, width > 3 ? width - 0.5 : width, LANE_HEIGHT - 1);
    if (isCritical && width >= 5) {
      Object.assign(context, { strokeStyle: THEME.critical, lineWidth: 1.5 });
      context.strokeRect(left + 0.75, y + 0.75, width - 2, LANE_HEIGHT - 2.5);
    }
    if (width < 30) return;
    const text = `${displayName(label)}  ${formatTime(slices.length[slice])}`;
    const fits = Math.floor((text.length * (width - 10)) / context.measureText(text).width);
    context.fillStyle = label.kind === "sleep" ? THEME.faint : THEME.ink;
    context.fillText(fits >= text.length ? text : `${text.slice(0, Math.max(0, fits - 1))}…`, Math.max(left, 0) + 4, y + 10, width - 8);
  }

  #drawSelection(context) {
    const clamp = (x) => Math.max(-1e4, Math.min(1e4 + this.view.width, x));
    const top = (slice) => laneTop(slices.thread[slice], slices.depth[slice]);
    const [left, right] = [(slice) => clamp(this.#x(slices.start[slice])), (slice) => clamp(this.#x(endOf(slices, slice)))];
    Object.assign(context, { strokeStyle: "#fff", fillStyle: "#fff", lineWidth: 1.5 });
    for (const slice of this.selected) context.strokeRect(left(slice), top(slice), right(slice) - left(slice), LANE_HEIGHT - 1);
    for (const [from, to] of this.arrows) {
      // Both ends lie a little inside their slices, so that an arrow between neighbours has a length.
      const inset = (slice) => Math.min(ARROW_INSET, (right(slice) - left(slice)) / 2);
      const [x1, y1, x2, y2] = [right(from) - inset(from), top(from) + 4, left(to) + inset(to), top(to)];
      context.stroke(new Path2D(`M${x1} ${y1}C${x1} ${y1 - 20} ${x2} ${y2 - 22} ${x2} ${y2 - 3}`));
      context.fill(new Path2D(`M${x2} ${y2 + 3}l-4 -8h8zM${x1 - 2.5} ${y1}a2.5 2.5 0 1 0 0 -0.1z`));
    }
  }

  /** Dims what is outside the chosen frame, and draws the marks that can be told apart. */
  #drawFrames(context) {
    const { start, scale, width } = this.view;
    const height = this.canvas.clientHeight;
    const [left, right] = frameBounds(this.#frame).map((time) => Math.max(0, Math.min(width, this.#x(time))));
    context.fillStyle = "#14171c80";
    context.fillRect(0, 0, left, height);
    context.fillRect(right, 0, width - right, height);
    const [first, last] = [frameAt(start), frameAt(start + scale * width)];
    context.fillStyle = "#98a1b166";
    if (last - first > width / 12) return;
    for (let frame = first; frame <= last; frame++) context.fillRect(this.#x(frameTable.start[frame]), 0, 1, height);
  }

  /** Counts from the start of the chosen frame. */
  #drawRuler(context) {
    const { start, scale, width } = this.view;
    const power = 10 ** Math.floor(Math.log10(scale * 100));
    const step = power * [1, 2, 5, 10].find((multiple) => power * multiple >= scale * 100);
    const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]].find(([size]) => step * 10 >= size);
    const origin = frameTable.start[this.#frame];
    context.fillStyle = THEME.ground;
    context.fillRect(0, 0, width, RULER_HEIGHT);
    context.fillStyle = THEME.faint;
    for (let tick = Math.floor((start - origin) / step); this.#x(origin + tick * step) < width; tick++) {
      const x = this.#x(origin + tick * step);
      context.fillRect(x, RULER_HEIGHT - 6, 1, 6);
      context.fillText(`${formatCount((tick * step) / size)} ${unit}`, x + 4, 9);
    }
  }

  #listen(onSelect) {
    const { canvas, view } = this;
    const under = (event) => sliceAt(view.start + event.offsetX * view.scale, 3 * view.scale, event.offsetY + view.top);
    let press = null;
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX * pixels);
      else this.zoom(Math.exp(event.deltaY * pixels * 0.003), event.offsetX);
    }, { passive: false });
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      press = { x: event.clientX, y: event.clientY, moved: 0 };
    };
    canvas.onpointermove = (event) => {
      const slice = press ? NONE : under(event);
      tooltip(event, ...(slice === NONE ? [] : [`${formatTime(slices.length[slice])} `, named(labels[slices.label[slice]])]));
      if (!press) return;
      const [right, down] = [press.x - event.clientX, press.y - event.clientY];
      press = { x: event.clientX, y: event.clientY, moved: press.moved + Math.hypot(right, down) };
      this.pan(right, down);
    };
    canvas.onpointerup = (event) => {
      if (press?.moved < CLICK_SLOP) onSelect(under(event));
      press = null;
    };
    canvas.onpointercancel = () => (press = null);
    canvas.onpointerleave = (event) => tooltip(event);
    canvas.ondblclick = (event) => {
      const slice = under(event);
      if (slice !== NONE) this.show(slices.start[slice], endOf(slices, slice));
    };
  }
}
