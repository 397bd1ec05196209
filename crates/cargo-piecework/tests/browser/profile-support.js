// Traces that are built here, so that every answer is known, and ways to look at the profiler's page.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { piecework, scratch } from "./harness.js";

export function writeTrace(name, events, cpus = 2) {
  const threads = Array.from({ length: cpus }, (_, at) => ({ ph: "M", name: "thread_name", tid: at + 1, args: { name: at ? `worker ${at}` : "main" } }));
  const piecework = { version: 1, program: name, cpus };
  const path = join(scratch, `${Math.random()}.json`);
  writeFileSync(path, JSON.stringify({ otherData: { piecework }, traceEvents: [...threads, ...events] }));
  return path;
}

export function pageOf(trace, ...flags) {
  piecework(["profile", trace, "--html", `${trace}.html`, ...flags], { stdio: "pipe" });
  return `${trace}.html`;
}

/** Five frames. In each, `load`, `solve` and `draw` run in a row beside `audio`; frame 3 solves slowly. */
export function game({ solveName = "solve", speed = 1 } = {}) {
  const events = [];
  let [now, nextJob] = [0, 0];
  const mark = () => events.push({ ph: "i", cat: "frame", name: "frame", tid: 1, ts: now });
  const slice = (cat, name, tid, start, dur, args = {}) => events.push({ ph: "X", cat, name, tid, ts: now + start, dur, args });
  const job = (name, tid, start, dur, earlier) => {
    const after = earlier === undefined ? [] : [{ job: earlier, why: "read-after-write", container: "Mesh", at: "game.rs:1:1" }];
    slice("job", name, tid, start, dur, { job: nextJob, at: `${name}.rs:2:3`, scheduled: now, ready: now + start, by: 1, after });
    return nextJob++;
  };
  for (let frame = 0; frame < 5; frame++) {
    mark();
    const solving = (frame === 3 ? 900 : 300) / speed;
    const load = job("load", 2, 0, 200);
    job("audio", 1, 10, 100);
    const draw = job("draw", 2, 200 + solving, 100, job(solveName, 2, 200, solving, load));
    slice("wait", "get()", 1, 0, 300 + solving, { job: draw, at: "game.rs:9:5" });
    slice("span", "present", 1, 300 + solving, 400);
    now += 700 + solving;
  }
  mark();
  return events;
}

/**
 * 300 frames of 1 ms, in which all 32 threads run `physics`, and the last for longest. In frame 100 that
 * takes 5 ms more. In frame 200 it follows `save`, a background reader from the frame before, for 50 ms.
 */
export function crowd() {
  const events = [];
  let [now, nextJob, last] = [0, 0, null];
  const slice = (cat, name, tid, start, end, args) => events.push({ ph: "X", cat, name, tid, ts: start, dur: end - start, args });
  const follows = (job, why) => ({ job, why, container: "World", at: "game.rs:1:1" });
  for (let frame = 0; frame <= 300; frame++) {
    events.push({ ph: "i", cat: "frame", name: "frame", tid: 1, ts: now });
    if (frame === 300) break;
    const after = last === null ? [] : [follows(last, "write-after-write")];
    const ready = frame === 200 ? now + 50_000 : now;
    if (frame === 200) {
      slice("job", "save", 2, now - 100, ready, { job: nextJob, at: "save.rs:1:1", scheduled: now - 100, by: 1, background: true });
      after.push(follows(nextJob++, "write-after-read"));
    }
    const [job, end] = [nextJob++, ready + (frame === 100 ? 5800 : 800)];
    slice("job", "physics", 32, ready + 10, end, { job, at: "src/simulation/physics.rs:120:35", batches: 4, copy: "x86-64-v4 with lanes", scheduled: now, ready, by: 1, after });
    for (let tid = 2; tid < 32; tid++) slice("job", "physics", tid, ready + 20, ready + 400, { job, at: "src/simulation/physics.rs:120:35", batches: 2 });
    slice("wait", "get()", 1, now, end, { job, at: "game.rs:9:5" });
    [now, last] = [end + 200, job];
  }
  return writeTrace("crowd", events, 32);
}

export const rows = (page) =>
  page.locator("#panel tbody tr").evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent.replace("▾", "").trim()).join("|")));
export const view = (page) => page.evaluate("({ ...app.timeline.view })");
export const selection = async (page) => (await page.locator("#selection").innerText()).replace(/\s+/g, " ");
export const openTab = (page, name) => page.getByRole("tab", { name, exact: true }).click();
export const drawn = (page) => page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Clicks a thread's outermost lane, `micros` from the start of the chosen frame. */
export async function clickLane(page, thread, micros) {
  await drawn(page);
  const position = await page.evaluate(`({
    x: GUTTER + (frameTable.start[app.frame] + ${micros * 1e3} - app.timeline.view.start) / app.timeline.view.scale,
    y: app.timeline.layout.laneTop(${thread}, 0) + 6 - byId("threads").scrollTop,
  })`);
  await page.locator("#timeline").click({ position });
}

/** How many of the timeline's pixels have exactly this colour. */
export async function pixels(page, color) {
  await drawn(page);
  return page.locator("#timeline").evaluate((canvas, [red, green, blue]) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let count = 0;
    for (let at = 0; at < data.length; at += 4) count += data[at] === red && data[at + 1] === green && data[at + 2] === blue;
    return count;
  }, color);
}
