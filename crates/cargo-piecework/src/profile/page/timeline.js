"use strict";
// Each thread's time, with zoom and pan.

/** Nanoseconds per pixel at the closest zoom. */
const FINEST_SCALE = 0.05;
/** A press that moves less than this many pixels is a click. */
const CLICK_SLOP = 4;
const ARROW_INSET = 18;
/** For the threads' names, left of the time. */
const GUTTER = 96;
/** The most of the window's height that it takes, unless the reader drags its corner. */
const HEIGHT_SHARE = 0.46;

class Timeline {
  view = { start: 0, scale: 1, width: 1 };
  layout = new Layout();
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
  #scroller = byId("threads");
  #onMove;

  constructor(canvas, { onSelect, onMove }) {
    this.canvas = canvas;
    this.#onMove = onMove;
    this.#scroller.style.height = `min(${Layout.heightFor(openingFrame)}px, ${HEIGHT_SHARE * 100}vh)`;
    this.#scroller.onscroll = () => this.redraw();
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(canvas);
    this.#listen(onSelect);
  }

  #resize() {
    const width = Math.max(1, this.canvas.clientWidth - GUTTER);
    Object.assign(this.view, { width, scale: (this.view.scale * this.view.width) / width });
    this.redraw();
  }

  /** The times at the left and the right edge. */
  get bounds() {
    return [this.view.start, this.view.start + this.view.scale * this.view.width];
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

  /** Fits the frame, and scrolls to the thread that has the most of its critical path. */
  fit() {
    this.show(...frameBounds(this.#frame));
    const times = this.#criticalLanes.map((lane) => lane.reduce((sum, link) => sum + links.length[link], 0));
    this.#layOut();
    this.#scroller.scrollTop = 0;
    const thread = times.indexOf(Math.max(...times));
    this.#scrollTo(this.layout.tops[thread], this.layout.tops[thread + 1]);
  }

  /** Fits the interval. */
  show(start, end, margin = 0.02) {
    this.view.scale = Math.max(FINEST_SCALE, ((end - start) * (1 + 2 * margin)) / this.view.width);
    this.view.start = (start + end - this.view.scale * this.view.width) / 2;
    this.layout.reset();
    this.#moved();
  }

  /** Moves and zooms only as far as it takes to make the slice plain to see. */
  reveal(slice) {
    const [start, length] = [slices.start[slice], slices.length[slice]];
    const [left, right] = this.bounds;
    const visible = Math.min(right, start + length) - Math.max(left, start);
    if (visible / this.view.scale < 2) this.show(start, start + length, 2);
    this.scrollToSlice(slice);
  }

  scrollToSlice(slice) {
    this.#layOut();
    this.#scrollTo(this.layout.topOf(slice) - THREAD_GAP, this.layout.topOf(slice) + this.layout.laneHeight);
  }

  #scrollTo(top, bottom) {
    const least = Math.max(this.#scroller.scrollTop, bottom - this.canvas.clientHeight);
    this.#scroller.scrollTop = Math.min(least, top - RULER_HEIGHT);
  }

  /** About the point `x`; or else about the selection, if that is in view. */
  zoom(factor, x = this.#middle()) {
    const { view } = this;
    const coarsest = (frameBounds(frameTable.count - 1)[1] * 2 + 1e3) / view.width;
    const scale = Math.min(coarsest, Math.max(FINEST_SCALE, view.scale * factor));
    Object.assign(view, { start: view.start + x * (view.scale - scale), scale });
    this.#moved();
  }

  #middle() {
    const [slice] = this.selected;
    const x = this.#x(slices.start[slice] + slices.length[slice] / 2);
    return x >= 0 && x <= this.view.width ? x : this.view.width / 2;
  }

  pan(right, down = 0) {
    this.view.start += right * this.view.scale;
    this.#scroller.scrollTop += down;
    this.#moved();
  }

  #moved() {
    this.#onMove();
    this.redraw();
  }

  redraw() {
    if (!this.#isDue) requestAnimationFrame(() => this.draw());
    this.#isDue = true;
  }

  #layOut() {
    for (const slice of [...this.selected, ...this.arrows.flat()]) this.layout.include(slice);
    this.layout.update(this.view, this.canvas.clientHeight);
    byId("threads-below").style.height = `${Math.max(0, this.layout.tops.at(-1) - this.canvas.clientHeight)}px`;
  }

  draw() {
    this.#isDue = false;
    this.#layOut();
    const context = prepare(this.canvas);
    const [{ tops }, { scrollTop }] = [this.layout, this.#scroller];
    const visible = positions(allLanes.length, (thread) => tops[thread + 1] > scrollTop && tops[thread] < scrollTop + this.canvas.clientHeight);
    const inPlace = (x, y, draw) => (context.save(), context.translate(x, y), draw(), context.restore());
    inPlace(GUTTER, -scrollTop, () => {
      for (const thread of visible) this.#drawThread(context, thread);
      this.#drawSelection(context);
    });
    inPlace(GUTTER, 0, () => this.#drawFrames(context));
    inPlace(0, -scrollTop, () => this.#drawNames(context, visible));
    inPlace(GUTTER, 0, () => this.#drawRuler(context));
  }

  #x(time) {
    return (time - this.view.start) / this.view.scale;
  }

  #drawNames(context, threads) {
    context.fillStyle = THEME.ground;
    context.fillRect(0, 0, GUTTER, this.layout.tops.at(-1) + this.canvas.clientHeight);
    for (const thread of threads) {
      context.fillStyle = this.#criticalLanes[thread]?.length > 0 ? THEME.ink : THEME.faint;
      const y = this.layout.laneTop(thread, 0) + this.layout.laneHeight / 2;
      // Threads differ at the ends of their names.
      const [name, room] = [report.threads[thread].name, 15];
      context.fillText(name.length > room ? `…${name.slice(1 - room)}` : name, 12, y, GUTTER - 16);
    }
  }

  #drawThread(context, thread) {
    const { tops, depths, laneHeight } = this.layout;
    context.fillStyle = THEME.line;
    context.fillRect(0, tops[thread], this.view.width, 1);
    context.fillStyle = THEME.critical;
    eachVisible(links, this.#criticalLanes[thread] ?? [], this.view, (_, left, width) => context.fillRect(left, tops[thread], width, THREAD_GAP - 1));
    allLanes[thread].slice(0, depths[thread]).forEach((lane, depth) => {
      const y = this.layout.laneTop(thread, depth);
      context.globalAlpha = this.hits ? 0.3 : 1;
      eachVisible(slices, lane, this.view, (slice, left, width) => this.#drawSlice(context, slice, left, y, width));
      context.globalAlpha = 1;
      eachVisible(slices, this.hits?.[thread][depth] ?? [], this.view, (slice, left, width) => {
        this.#drawSlice(context, slice, left, y, width);
        context.fillStyle = THEME.hit;
        context.fillRect(left, y + laneHeight - 2, width, 2);
      });
    });
  }

  #drawSlice(context, slice, left, y, width) {
    const [label, height] = [labels[slices.label[slice]], this.layout.laneHeight - 1];
    const isCritical = label.kind === "job" && this.#criticalJobs.has(slices.job[slice]);
    context.fillStyle = this.#colors[slices.label[slice]];
    context.fillRect(left, y, width > 3 ? width - 0.5 : width, height);
    if (isCritical) {
      context.fillStyle = THEME.critical;
      context.fillRect(left, y, Math.min(2, width), height);
    }
    if (width < 36 || label.kind === "sleep") return;
    const fits = (text) => context.measureText(text).width <= width - 10;
    const name = displayName(label);
    const cut = () => `${name.slice(0, Math.floor((name.length * (width - 20)) / context.measureText(name).width))}…`;
    const text = [`${name}  ${formatTime(slices.length[slice])}`, name].find(fits) ?? cut();
    context.fillStyle = THEME.ink;
    context.fillText(text, Math.max(left, 0) + 5, y + height / 2 + 0.5, width - 8);
  }

  #drawSelection(context) {
    const clamp = (x) => Math.max(-1e4, Math.min(1e4 + this.view.width, x));
    const top = (slice) => this.layout.topOf(slice);
    const [left, right] = [(slice) => clamp(this.#x(slices.start[slice])), (slice) => clamp(this.#x(endOf(slices, slice)))];
    // The first is the one that was picked, and the others are the rest of its job.
    this.selected.forEach((slice, index) => {
      Object.assign(context, index === 0 ? { strokeStyle: "#fff", lineWidth: 2 } : { strokeStyle: "#fff9", lineWidth: 1 });
      context.strokeRect(left(slice), top(slice), right(slice) - left(slice), this.layout.laneHeight - 1);
    });
    Object.assign(context, { strokeStyle: "#fff", fillStyle: "#fff", lineWidth: 1.5 });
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
    const { width } = this.view;
    const height = this.canvas.clientHeight;
    const [left, right] = frameBounds(this.#frame).map((time) => Math.max(0, Math.min(width, this.#x(time))));
    context.fillStyle = "#14171c80";
    context.fillRect(0, 0, left, height);
    context.fillRect(right, 0, width - right, height);
    const [first, last] = this.bounds.map(frameAt);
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
    context.fillRect(-GUTTER, 0, GUTTER + width, RULER_HEIGHT);
    context.fillStyle = THEME.faint;
    for (let tick = Math.ceil((start - origin) / step); this.#x(origin + tick * step) < width; tick++) {
      const [x, text] = [this.#x(origin + tick * step), `${formatCount((tick * step) / size + 0)} ${unit}`];
      context.fillRect(x, RULER_HEIGHT - 6, 1, 6);
      if (x + 4 + context.measureText(text).width < width) context.fillText(text, x + 4, 9);
    }
  }

  #listen(onSelect) {
    const { canvas, view } = this;
    const under = ({ offsetX, offsetY }) => {
      if (offsetX < GUTTER || offsetY < RULER_HEIGHT) return NONE;
      return this.layout.sliceAt(view.start + (offsetX - GUTTER) * view.scale, 3 * view.scale, offsetY + this.#scroller.scrollTop);
    };
    let press = null;
    canvas.addEventListener("wheel", (event) => {
      // Over the names, the wheel scrolls through the threads.
      if (event.offsetX < GUTTER) return;
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX * pixels);
      else this.zoom(Math.exp(event.deltaY * pixels * 0.003), event.offsetX - GUTTER);
    }, { passive: false });
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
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
    // The first click has selected it, and may have moved the lanes.
    canvas.ondblclick = () => this.showSelection();
  }

  showSelection() {
    const [slice] = this.selected;
    if (slice !== undefined) this.show(slices.start[slice], endOf(slices, slice));
  }
}
