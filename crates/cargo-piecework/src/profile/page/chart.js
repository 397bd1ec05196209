"use strict";
// The chart of frame times. Where frames outnumber pixels, a bar is the worst of its frames.

const WIDEST_BAR = 28;

class FrameChart {
  #bars = [];
  #barWidth = 1;
  #chosen = 0;

  constructor(canvas, onPick) {
    this.canvas = canvas;
    const under = (event) => this.#bars[Math.floor(event.offsetX / this.#barWidth)];
    canvas.onclick = (event) => under(event) !== undefined && onPick(under(event));
    canvas.onpointermove = (event) => {
      const frame = under(event);
      tooltip(event, ...(frame === undefined ? [] : [`Frame ${frame}: ${formatTime(frameTimes[frame])}`]));
    };
    canvas.onpointerleave = (event) => tooltip(event);
    this.resize();
  }

  resize() {
    const count = Math.max(1, Math.min(frameTimes.length, Math.floor(this.canvas.clientWidth / 2)));
    this.#barWidth = Math.min(WIDEST_BAR, this.canvas.clientWidth / count);
    this.#bars = new Array(count);
    frameTimes.forEach((time, frame) => {
      const bar = this.#barOf(frame);
      if (!(frameTimes[this.#bars[bar]] >= time)) this.#bars[bar] = frame;
    });
    this.choose(this.#chosen);
  }

  choose(chosen) {
    this.#chosen = chosen;
    const context = prepare(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { median_ns: median, worst_ns: worst } = report.frames;
    // One slow start-up must not flatten all the other frames.
    const ceiling = Math.min(worst, 4 * median) * 1.1 || 1;
    const y = (time) => height * (1 - Math.min(1, time / ceiling));
    this.#bars.forEach((frame, bar) => {
      const time = frameTimes[frame];
      context.fillStyle = bar === this.#barOf(chosen) ? THEME.ink : time > 2 * median ? THEME.critical : "#3f6f9f";
      context.fillRect(bar * this.#barWidth, Math.min(y(time), height - 2), Math.max(1, this.#barWidth - 1), height);
      // A gap near the top marks a bar that is cut.
      if (time > ceiling) context.clearRect(bar * this.#barWidth, 5, this.#barWidth, 3);
    });
    const text = `median ${formatTime(median)}`;
    const textWidth = context.measureText(text).width + 12;
    context.fillStyle = THEME.raised;
    context.fillRect(width - textWidth, y(median) - 7, textWidth, 14);
    context.fillStyle = THEME.faint;
    context.fillRect(0, y(median), width - textWidth, 1);
    context.fillText(text, width - textWidth + 6, y(median));
  }

  #barOf(frame) {
    return Math.floor((frame * this.#bars.length) / frameTimes.length);
  }
}
