// The profiler's page, on traces that are built here so that every answer is known.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { piecework, scratch, screenshot, withPage } from "./harness.js";

const HOSTILE = '"</script><img src=x onerror=alert(1)>\u001b[2J';
const SHOWN = HOSTILE.replace("\u001b", "\\u{1b}");

function writeTrace(name, events) {
  const threads = ["main", "worker 1"].map((name, at) => ({ ph: "M", name: "thread_name", tid: at + 1, args: { name } }));
  const piecework = { version: 1, program: name, cpus: 2 };
  const path = join(scratch, `${Math.random()}.json`);
  writeFileSync(path, JSON.stringify({ otherData: { piecework }, traceEvents: [...threads, ...events] }));
  return path;
}

function pageOf(trace, ...flags) {
  piecework(["profile", trace, "--html", `${trace}.html`, ...flags], { stdio: "pipe" });
  return `${trace}.html`;
}

/** Five frames. In each, `load`, `solve` and `draw` run in a row beside `audio`; frame 3 solves slowly. */
function game({ solveName = "solve", speed = 1 } = {}) {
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

const gamePage = pageOf(writeTrace("game", game()));

const rows = (page) =>
  page.locator("#panel tbody tr").evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent.replace("▾", "")).join("|")));
const names = async (page) => (await rows(page)).map((row) => row.match(/^(wait in get|load|solve|draw|audio|present)/)[0]);
const view = (page) => page.evaluate("({ ...app.timeline.view })");
const drawn = (page) => page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

/** The point on the timeline of a thread's outermost lane, `micros` into the chosen frame. */
async function point(page, thread, micros) {
  const { start, scale } = await view(page);
  const [origin, top] = await page.evaluate(`[frameTable.start[app.frame], laneTop(${thread}, 0)]`);
  return { x: (origin + micros * 1e3 - start) / scale, y: top + 10 };
}

/** How many of the timeline's pixels have exactly this colour. */
async function pixels(page, color) {
  await drawn(page);
  return page.locator("#timeline").evaluate((canvas, color) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((_, at) => at % 4 === 0 && color.every((part, offset) => data[at + offset] === part)).length;
  }, color);
}

test("it opens on the median frame, with its figures and its critical path lit", () =>
  withPage(gamePage, async (page) => {
    assert.match(await page.textContent("#overview"), /20 jobs in 5 frames on 2 cores · median 1.00 ms · p99 1.60 ms/);
    assert.match(await page.textContent("#frame-facts"), /time 1.00 ms.*critical path 1.00 ms.*work 1.10 ms.*span 1.00 ms/);
    assert.ok((await pixels(page, [255, 122, 69])) > 3000);
    await page.getByRole("tab", { name: "Critical path" }).click();
    assert.deepEqual(await names(page), ["load", "solve", "draw", "present"]);
    await page.getByRole("tab", { name: "Threads" }).click();
    assert.equal((await rows(page))[0], "main|500 µs|500 µs|0 ns|44.6%|55.4%|0.0%");
  }));

test("a bar of the chart picks its frame, and the hierarchy can follow", () =>
  withPage(gamePage, async (page) => {
    await page.locator("#chart").click({ position: { x: 28 * 3 + 10, y: 50 } });
    assert.equal(await page.inputValue("#frame"), "3");
    assert.ok((await rows(page)).includes("solvesolve.rs:2:3|1|420 µs|420 µs|37.5%"));
    await page.getByLabel("Frame 3 only").check();
    assert.ok((await rows(page)).includes("solvesolve.rs:2:3|1|900 µs|900 µs|56.3%"));
    await page.keyboard.press("]");
    assert.ok((await rows(page)).includes("solvesolve.rs:2:3|1|300 µs|300 µs|30.0%"));
  }));

test("tables sort by the column that is clicked", () =>
  withPage(gamePage, async (page) => {
    assert.deepEqual(await names(page), ["wait in get", "solve", "present", "load", "audio", "draw"]);
    await page.getByRole("button", { name: "Name" }).click();
    assert.deepEqual(await names(page), ["audio", "draw", "wait in get", "load", "present", "solve"]);
    await page.getByRole("tab", { name: "Jobs" }).click();
    assert.equal((await rows(page))[0], "solvesolve.rs:2:3|5|420 µs|420 µs|300 µs|900 µs|900 µs|2.10 ms|-|-");
    await page.getByRole("button", { name: "Work a frame" }).click();
    assert.equal((await names(page)).at(-1), "solve");
  }));

test("the wheel zooms about the pointer, and dragging pans", () =>
  withPage(gamePage, async (page) => {
    const before = await view(page);
    const { y } = await page.locator("#timeline").boundingBox();
    await page.mouse.move(400, y + 30);
    await page.mouse.wheel(0, -300);
    await page.waitForFunction(`app.timeline.view.scale < ${before.scale}`);
    const zoomed = await view(page);
    assert.ok(Math.abs(zoomed.start + 400 * zoomed.scale - (before.start + 400 * before.scale)) < 1);
    await page.mouse.down();
    await page.mouse.move(300, y + 30);
    await page.mouse.up();
    assert.ok(Math.abs((await view(page)).start - (zoomed.start + 100 * zoomed.scale)) < 1);
    await page.keyboard.press("f");
    assert.deepEqual(await view(page), before);
  }));

test("a selected job shows its arrows and their causes", () =>
  withPage(gamePage, async (page) => {
    assert.ok((await pixels(page, [255, 255, 255])) < 10);
    await page.locator("#timeline").click({ position: await point(page, 1, 350) });
    const text = await page.textContent("#selection");
    assert.match(text, /^solve.*300 µs.*on worker 1.*ready 200 µs later/);
    assert.match(text, /Follows load \(read after write: Mesh\) Followed by draw/);
    assert.equal(await page.locator('#selection [title$="game.rs:1:1"]').count(), 2);
    assert.equal(await page.evaluate("app.timeline.arrows.length"), 2);
    assert.ok((await pixels(page, [255, 255, 255])) > 100);
    await screenshot(page, "profile-selection");
    await page.locator("#selection").getByRole("button", { name: "draw" }).click();
    assert.match(await page.textContent("#selection"), /^draw.*Followed by wait in get/);
  }));

test("search marks every hit and steps through them", () =>
  withPage(gamePage, async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("AUDIO");
    assert.equal(await page.textContent("#hits"), "5 found");
    assert.ok((await pixels(page, [255, 225, 77])) > 100);
    await page.keyboard.press("Enter");
    await page.keyboard.press("Enter");
    assert.equal(await page.textContent("#hits"), "2 of 5");
    assert.equal(await page.inputValue("#frame"), "1");
  }));

test("the graph, the advice and the comparison lead to their jobs", () =>
  withPage(pageOf(writeTrace("game", game({ speed: 2 })), "--compare", writeTrace("game", game())), async (page) => {
    await page.getByRole("tab", { name: "Graph" }).click();
    assert.deepEqual([await page.locator(".node").count(), await page.locator(".node.critical").count(), await page.locator(".arrow").count()], [4, 3, 2]);
    await page.locator(".node", { hasText: "load" }).click();
    assert.match(await page.textContent("#selection"), /^load/);
    await screenshot(page, "profile-graph");
    assert.match(await page.textContent("#advice"), /get\(\) stalls the main thread.*360 µs a frame at stake/);
    await page.locator("#advice").getByRole("button").click();
    assert.match(await page.textContent("#selection"), /^draw/);
    await page.getByRole("tab", { name: "Comparison" }).click();
    assert.equal((await rows(page))[0], "solvesolve.rs:2:3|420 µs|210 µs|2.00×|2.00×");
  }));

test("names with quotes, markup and escape codes stay text everywhere", () => {
  const failure = { ph: "i", cat: "failure", name: "panicked", tid: 2, ts: 500, args: { job: 2, message: HOSTILE } };
  const trace = writeTrace(HOSTILE, [...game({ solveName: HOSTILE }), failure]);
  return withPage(pageOf(trace, "--compare", trace), async (page) => {
    assert.equal(await page.textContent("#program"), SHOWN);
    await page.locator("#timeline").click({ position: await point(page, 1, 350) });
    assert.ok((await page.textContent("#selection")).includes(SHOWN));
    for (const name of ["Hierarchy", "Jobs", "Critical path", "Graph", "Comparison", "Failures"]) {
      await page.getByRole("tab", { name }).click();
      assert.ok((await page.textContent("#panel")).includes(SHOWN), name);
      assert.equal(await page.locator("img").count(), 0);
    }
  });
});

test("drawing costs no more than the screen is wide, however many jobs there are", () => {
  const crumb = (_, job) => ({ ph: "X", cat: "job", name: "crumb", tid: 2, ts: job, dur: 0.5, args: { job } });
  return withPage(pageOf(writeTrace("crumbs", Array.from({ length: 30_000 }, crumb))), async (page) => {
    const rectangles = await page.locator("#timeline").evaluate((canvas) => {
      let count = 0;
      canvas.getContext("2d").fillRect = () => count++;
      app.timeline.draw();
      return count;
    });
    assert.ok(rectangles > 1000 && rectangles < 2 * 1400 + 100, `${rectangles} rectangles`);
  });
});

test("the page's columns hold the trace's numbers, whether they repeat or not and however large", () => {
  const lengths = [1, 1, 1, 1, 0.127, 0.128, 2, 2, 3, 4, 5, 6, 3e6, 7, 7, 7];
  const starts = lengths.map((_, at) => at * 4e6);
  const crumb = (dur, job) => ({ ph: "X", cat: "job", name: "crumb", tid: 2, ts: starts[job], dur, args: { job } });
  const trace = writeTrace("columns", lengths.map(crumb));
  return withPage(pageOf(trace), async (page) => {
    const nanos = (times) => times.map((micros) => Math.round(micros * 1e3));
    const found = await page.evaluate("[slices.start, slices.length, slices.job, jobs.scheduled].map((column) => [...column])");
    assert.deepEqual(found, [nanos(starts), nanos(lengths), [...lengths.keys()], lengths.map(() => -1)]);
  });
});

test("a frame from before the timeline says so, and shows no made-up figures", () => {
  const shortened = join(scratch, "shortened.html");
  writeFileSync(shortened, readFileSync(gamePage, "utf8").replace('"cutoff":0', '"cutoff":2500000'));
  return withPage(shortened, async (page) => {
    assert.match(await page.textContent("#notice"), /timeline from frame 2/);
    await page.locator("#chart").click({ position: { x: 10, y: 50 } });
    await page.getByRole("tab", { name: "Graph" }).click();
    assert.match(await page.textContent("#panel"), /pass --frame 0/);
    assert.match(await page.textContent("#frame-facts"), /critical path -/);
  });
});

test("an empty trace has a page", () =>
  withPage(pageOf(writeTrace("empty", [])), async (page) => {
    for (const tab of await page.getByRole("tab").all()) await tab.click();
    assert.match(await page.textContent("#panel"), /No job/);
  }));

test("a job shows the wait that it held up, and has a link", () =>
  withPage(gamePage, async (page) => {
    await page.getByRole("tab", { name: "Jobs" }).click();
    await page.locator("#panel tbody tr").first().getByRole("button").click();
    assert.equal(await page.inputValue("#frame"), "3");
    await page.locator("#selection").getByRole("button", { name: "draw" }).click();
    await page.reload();
    assert.equal(await page.inputValue("#frame"), "3");
    assert.match(await page.textContent("#selection"), /^draw.*Followed by wait in get/);
    await page.getByRole("button", { name: "Next slowest" }).click();
    assert.equal(await page.inputValue("#frame"), "0");
    assert.match(await page.textContent("#selection"), /^Click a job/);
  }));

test("search counts calls, marks rows and follows the frame", () => {
  const stretch = { ph: "X", cat: "job", name: "solve", tid: 3, ts: 250, dur: 100, args: { job: 2, at: "solve.rs:2:3" } };
  return withPage(pageOf(writeTrace("helped", [...game(), stretch])), async (page) => {
    await page.fill("#search", "solve");
    assert.equal(await page.textContent("#hits"), "5 found");
    assert.equal(await page.locator("#panel tr.hit").count(), 1);
    for (const key of ["Enter", "Escape", "]", "]", "]"]) await page.keyboard.press(key);
    const frame = await page.inputValue("#frame");
    await page.fill("#search", "solve");
    await page.keyboard.press("Enter");
    assert.deepEqual([frame, await page.inputValue("#frame")], ["3", "3"]);
  });
});
