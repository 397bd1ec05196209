"use strict";
// The chart of frame times. Where frames outnumber pixels, a bar is the worst of its frames.

const WIDEST_BAR = 28;
/** The part of the height that is linear, up to twice the median, if some frames are slower. */
const LINEAR_SHARE = 0.45;

class FrameChart {
  #bars = [];
  #barWidth = 1;
  #chosen = 0;

  constructor(canvas, onPick) {
    this.canvas = canvas;
    canvas.ariaValueMax = frameTimes.length - 1;
    const under = (event) => this.#under(event.offsetX - GUTTER);
    canvas.onclick = (event) => under(event) !== undefined && onPick(under(event));
    canvas.onpointermove = (event) => {
      const frame = under(event);
      tooltip(event, ...(frame === undefined ? [] : [`Frame ${frame}: ${formatTime(frameTimes[frame])}`]));
    };
    canvas.onpointerleave = (event) => tooltip(event);
    onKeys(canvas, {
      ArrowLeft: () => onPick(this.#chosen - 1),
      ArrowRight: () => onPick(this.#chosen + 1),
      PageUp: () => onPick(this.#chosen - 100),
      PageDown: () => onPick(this.#chosen + 100),
      Home: () => onPick(0),
      End: () => onPick(Infinity),
    });
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(canvas);
  }

  /** A thin bar is hard to hit, so the pointer takes the slowest of those within a few pixels. */
  #under(x) {
    const [bar, reach] = [Math.floor(x / this.#barWidth), this.#barWidth < 4 ? 1 : 0];
    if (!(bar in this.#bars)) return undefined;
    return this.#bars.slice(Math.max(0, bar - reach), bar + reach + 1).sort((a, b) => frameTimes[b] - frameTimes[a])[0];
  }

  #resize() {
    const width = Math.max(2, this.canvas.clientWidth - GUTTER - 4);
    const count = Math.min(frameTimes.length, Math.floor(width / 2));
    this.#barWidth = Math.min(WIDEST_BAR, width / count);
    this.#bars = new Array(count);
    frameTimes.forEach((time, frame) => {
      const bar = this.#barOf(frame);
      if (!(frameTimes[this.#bars[bar]] >= time)) this.#bars[bar] = frame;
    });
    this.choose(this.#chosen);
  }

  /** From 0 to 1. No bar is cut, and one slow start-up does not flatten all the others. */
  heightOf(time) {
    const { median_ns: median, worst_ns: worst } = report.frames;
    const knee = Math.max(1, 2 * median);
    if (worst <= knee / LINEAR_SHARE) return time / (worst || 1);
    return time <= knee ? (LINEAR_SHARE * time) / knee : LINEAR_SHARE + ((1 - LINEAR_SHARE) * Math.log(time / knee)) / Math.log(worst / knee);
  }

  choose(chosen) {
    this.#chosen = chosen;
    Object.assign(this.canvas, { ariaValueNow: chosen, ariaValueText: `frame ${chosen}, ${formatTime(frameTimes[chosen])}` });
    const context = prepare(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { median_ns: median, worst_ns: worst } = report.frames;
    const y = (time) => height - Math.max(2, (height - 7) * this.heightOf(time));
    const left = (bar) => GUTTER + bar * this.#barWidth;
    this.#bars.forEach((frame, bar) => {
      context.fillStyle = frameTimes[frame] > 2 * median ? THEME.critical : "#3f6f9f";
      context.fillRect(left(bar), y(frameTimes[frame]), Math.max(1.5, this.#barWidth - 1), height);
    });
    const middle = left(this.#barOf(chosen)) + Math.max(1.5, this.#barWidth - 1) / 2;
    context.fillStyle = THEME.ink;
    context.fillRect(Math.round(middle), 0, 1, height);
    context.fill(new Path2D(`M${Math.round(middle) - 4.5} 0h10l-5 6z`));

    context.fillStyle = THEME.ground;
    context.fillRect(0, 0, GUTTER - 1, height);
    context.fillStyle = THEME.faint;
    context.fillText(`median ${formatTime(median)}`, 12, Math.min(height - 6, y(median)), GUTTER - 16);
    if (y(median) - y(worst) > 12) context.fillText(`worst ${formatTime(worst)}`, 12, y(worst), GUTTER - 16);
    context.globalAlpha = 0.5;
    context.fillRect(GUTTER, Math.round(y(median)), width, 1);
    context.globalAlpha = 1;
  }

  #barOf(frame) {
    return Math.floor((frame * this.#bars.length) / frameTimes.length);
  }
}
