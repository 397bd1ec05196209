// The profiler's page.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { crate, scratch, screenshot, withPage } from "./harness.js";
import { clickLane, crowd, drawn, game, openTab, pageOf, pixels, press, rows, selection, view, writeTrace } from "./profile-support.js";

const HOSTILE = '"</script><img src=x onerror=alert(1)>\u001b[2J';
const SHOWN = HOSTILE.replace("\u001b", "\\u{1b}");

const NARROW = { width: 960, height: 700 };

const gamePage = pageOf(writeTrace("game", game()));
const crowdPage = pageOf(crowd());

const names = async (page) => (await rows(page)).map((row) => row.match(/^(wait in get|load|solve|draw|audio|present)/)[0]);
const frame = (page) => page.inputValue("#frame");
const focused = (page) => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);

test("it opens on the median frame, with its figures and its critical path lit", () =>
  withPage(gamePage, async (page) => {
    assert.match(await page.textContent("#overview"), /20 jobs in 5 frames on 2 cores · median 1.00 ms · p99 1.60 ms/);
    assert.match(await page.textContent("#panel"), /Critical path 1.00 ms. Work 1.10 ms, span 1.00 ms: .* at most 1.00× as fast/);
    assert.ok((await pixels(page, [255, 122, 69])) > 3000);
    await page.getByRole("tab", { name: "Critical path" }).click();
    assert.deepEqual(await names(page), ["load", "solve", "draw", "present"]);
    await page.getByRole("tab", { name: "Threads" }).click();
    assert.equal((await rows(page))[0], "main|500 µs|500 µs|0 ns|44.6%|55.4%|0.0%");
  }));

test("a bar of the chart picks its frame, and the hierarchy can follow", () =>
  withPage(gamePage, async (page) => {
    await page.locator("#chart").click({ position: { x: 96 + 28 * 3 + 10, y: 50 } });
    await openTab(page, "Hierarchy");
    assert.equal(await page.inputValue("#frame"), "3");
    assert.ok((await rows(page)).includes("solve solve.rs:2:3|1|420 µs|420 µs|37.5%|2.10 ms"));
    await page.getByLabel("Frame 3 only").check();
    assert.ok((await rows(page)).includes("solve solve.rs:2:3|1|900 µs|900 µs|56.3%|2.10 ms"));
    await page.keyboard.press("]");
    assert.ok((await rows(page)).includes("solve solve.rs:2:3|1|300 µs|300 µs|30.0%|2.10 ms"));
  }));

test("tables sort by the column that is clicked", () =>
  withPage(gamePage, async (page) => {
    await openTab(page, "Hierarchy");
    assert.deepEqual(await names(page), ["wait in get", "solve", "present", "load", "audio", "draw"]);
    await page.getByRole("button", { name: "Name" }).click();
    assert.deepEqual(await names(page), ["audio", "draw", "wait in get", "load", "present", "solve"]);
    await page.getByRole("tab", { name: "Jobs" }).click();
    assert.equal((await rows(page))[0], "solve solve.rs:2:3|5|420 µs|420 µs|300 µs|900 µs|900 µs|2.10 ms");
    await page.getByRole("button", { name: "Work a frame" }).click();
    assert.equal((await names(page)).at(-1), "solve");
  }));

test("the wheel zooms about the pointer, and dragging pans", () =>
  withPage(gamePage, async (page) => {
    const before = await view(page);
    const { y } = await page.locator("#timeline").boundingBox();
    await page.mouse.move(96 + 400, y + 30);
    await page.mouse.wheel(0, -300);
    await page.waitForFunction((scale) => app.timeline.view.scale < scale, before.scale);
    const zoomed = await view(page);
    assert.ok(Math.abs(zoomed.start + 400 * zoomed.scale - (before.start + 400 * before.scale)) < 1);
    await page.mouse.down();
    await page.mouse.move(96 + 300, y + 30);
    await page.mouse.up();
    assert.ok(Math.abs((await view(page)).start - (zoomed.start + 100 * zoomed.scale)) < 1);
    await page.keyboard.press("f");
    assert.deepEqual(await view(page), before);
  }));

test("a selected job shows its arrows and their causes", () =>
  withPage(gamePage, async (page) => {
    assert.ok((await pixels(page, [255, 255, 255])) < 10);
    await clickLane(page, 1, 350);
    const text = await selection(page);
    assert.match(text, /^solve.*300 µs.*on worker 1.*ready 200 µs later/);
    assert.match(text, /Follows load held it up \(read after write: Mesh\) Followed by draw/);
    assert.equal(await page.locator('#selection [title$="game.rs:1:1"]').count(), 2);
    assert.equal(await page.evaluate("app.timeline.arrows.length"), 2);
    assert.ok((await pixels(page, [255, 255, 255])) > 100);
    await screenshot(page, "profile-selection");
    await page.locator("#selection").getByRole("button", { name: "draw" }).click();
    assert.match(await selection(page), /^draw.*Followed by wait in get/);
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
    assert.equal((await rows(page))[0], "solve solve.rs:2:3|420 µs|210 µs|2.00×|2.00×");
  }));

test("names with quotes, markup and escape codes stay text everywhere", () => {
  const failure = { ph: "i", cat: "failure", name: "panicked", tid: 2, ts: 500, args: { job: 2, message: HOSTILE } };
  const trace = writeTrace(HOSTILE, [...game({ solveName: HOSTILE }), failure]);
  return withPage(pageOf(trace, "--compare", trace), async (page) => {
    assert.equal(await page.textContent("#program"), SHOWN);
    await clickLane(page, 1, 350);
    assert.ok((await page.textContent("#selection")).includes(SHOWN));
    for (const name of ["Frame", "Hierarchy", "Jobs", "Critical path", "Graph", "Comparison", "Failures"]) {
      await openTab(page, name);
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
    await page.locator("#chart").click({ position: { x: 96 + 10, y: 50 } });
    await page.getByRole("tab", { name: "Graph" }).click();
    assert.match(await page.textContent("#panel"), /pass --frame 0/);
    assert.equal(await page.textContent("#frame-parts"), "");
  });
});

test("an empty trace has a page", () =>
  withPage(pageOf(writeTrace("empty", [])), async (page) => {
    for (const tab of await page.getByRole("tab").all()) await tab.click();
    assert.match(await page.textContent("#panel"), /No job/);
  }));

test("a trace of version 1 opens whole", () => {
  const sample = join(scratch, "sample.json");
  writeFileSync(sample, readFileSync(join(crate, "tests/samples/trace-v1.json")));
  return withPage(pageOf(sample), async (page) => {
    for (const tab of await page.getByRole("tab").all()) await tab.click();
    assert.match((await rows(page)).join(), /^unwanted cancelled [^,]*\|1\|4$/);
    await openTab(page, "Failures");
    await page.getByText("dependent skipped").click();
    assert.match(await selection(page), /^dependent .* skipped Follows faulty/);
    await openTab(page, "Jobs");
    await page.getByText("main.rs:66:36").click();
    assert.match(await selection(page), /^fill .* Started by outer/);
    await page.evaluate("for (let slice = 0; slice < slices.count; slice++) app.goTo(slice)");
  });
});

test("a slow frame adds up, and names the background job in it and what pulled that", () =>
  withPage(crowdPage, async (page) => {
    await openTab(page, "Slow frames");
    assert.deepEqual((await rows(page)).map((row) => row.replace(/ .*?\|/, "|")), ["save|200|51.0 ms|50.0 ms|0 ns", "physics|100|6.00 ms|5.79 ms|790 µs"]);
    await page.locator("#panel tbody tr").first().click();
    assert.equal(await frame(page), "200");
    assert.match(await selection(page), /^save .*Scheduled in the background by main in frame 199/);
    assert.equal(await page.textContent("#frame-parts"), "jobs 50.8 msqueued 10.0 µswaiting 0 nsmain thread 200 µs");
    await openTab(page, "Frame");
    assert.match(await page.textContent(".pulled"), /^Background job save, scheduled in frame 199, took 50.0 ms of frame 200: physics .* writes the World that it reads, and get\(\)/);
    assert.deepEqual((await rows(page)).map((row) => row.split("|")[2]), ["50.0 ms", "790 µs", "200 µs", "10.0 µs"]);
  }));

test("a job shows the wait that it held up, also through a combined handle, and its total", () => {
  const job = (name, job, args) => ({ ph: "X", cat: "job", name, tid: 2, ts: 100 * job, dur: 90, args: { job, scheduled: 0, by: 1, ...args } });
  const wait = (name, ts, args) => ({ ph: "X", cat: "wait", name, tid: 1, ts, dur: 95, args });
  const handle = { ...job("combined handle", 3, { ready: 190, after: [{ job: 1, why: "after" }] }), ph: "i" };
  const events = [job("physics", 0), wait("get()", 0, { job: 0 }), job("cull", 1), handle, wait("complete()", 100, { job: 3 }), job("physics", 2), wait("scope()", 200)];
  return withPage(pageOf(writeTrace("waits", events)), async (page) => {
    await clickLane(page, 1, 50);
    assert.match(await selection(page), /Followed by wait in get\(\) 95.0 µs on main.*In all frames: 2 calls, 180 µs of work/);
    await clickLane(page, 1, 150);
    assert.match(await selection(page), /Followed by wait in complete\(\)/);
    await clickLane(page, 1, 250);
    assert.match(await selection(page), /Ended during wait in scope\(\)/);
  });
});

test("search and one frame's figures count calls, not stretches", () =>
  withPage(crowdPage, async (page) => {
    await page.fill("#search", "physics");
    assert.equal(await page.textContent("#hits"), "300 found");
    await page.getByRole("button", { name: "Worst" }).click();
    await openTab(page, "Hierarchy");
    await page.getByLabel("Frame 200 only").check();
    const [, save, physics] = await rows(page);
    assert.match(save, /^save .*\|1\|50.0 ms\|50.0 ms\|98.0%\|50.1 ms$/);
    assert.match(physics, /^physics .*\|1\|12.2 ms\|/);
  }));

test("the selection and the search follow the frame, and a click in another frame goes there", () =>
  withPage(gamePage, async (page) => {
    await clickLane(page, 1, 350);
    await press(page, "]", "]", "]");
    assert.match(await selection(page), /^Select a job/);
    await page.fill("#search", "solve");
    await press(page, "Enter", "Escape");
    assert.deepEqual([await frame(page), await page.textContent("#hits"), await focused(page)], ["3", "4 of 5", "timeline"]);
    await press(page, "s", "s", "s");
    await clickLane(page, 1, -650);
    assert.equal(await frame(page), "2");
    assert.match(await selection(page), /^solve .* 300 µs/);
  }));

test("what a job follows says its frame, marks what held it up, and stays on a narrow screen", () =>
  withPage(crowdPage, async (page) => {
    await press(page, "x");
    await page.locator("#panel tbody tr").nth(1).click();
    assert.match(await selection(page), /Follows save in frame 199 held it up \(write after read: World\) physics in frame 199 \(write after write/);
    const overflow = await page.locator("html, aside").evaluateAll((all) => all.map((box) => box.scrollWidth - box.clientWidth));
    assert.deepEqual(overflow, [0, 0]);
  }, NARROW));

test("among many threads the slow one is in view, the others scroll, and tables keep their names", () =>
  withPage(crowdPage, async (page) => {
    const isInView = async (thread) => {
      await drawn(page);
      return page.evaluate(`((y) => y >= RULER_HEIGHT && y + 12 <= byId("threads").clientHeight)(app.timeline.layout.laneTop(${thread}, 0) - byId("threads").scrollTop)`);
    };
    assert.deepEqual([await isInView(31), await isInView(0)], [true, false]);
    assert.equal(await page.locator("#threads").evaluate((box) => getComputedStyle(box).overflowY), "auto");
    await press(page, ..."qqqqqq");
    assert.deepEqual([await isInView(15), await isInView(0)], [true, true]);
    await openTab(page, "Jobs");
    assert.ok((await page.locator("#panel td").first().boundingBox()).width > 120);
    await screenshot(page, "profile-narrow");
  }, NARROW));

test("the chart cuts no bar, and there is a way to each slow frame and to a job's worst call", () =>
  withPage(crowdPage, async (page) => {
    const [usual, slow, worst] = await page.evaluate("[0, 100, 200].map((frame) => app.chart.heightOf(frameTimes[frame]))");
    assert.ok(usual > 0.2 && slow > usual + 0.2 && worst > slow + 0.2 && worst === 1, `${usual} ${slow} ${worst}`);
    await page.getByRole("button", { name: "Worst" }).click();
    await page.getByRole("button", { name: "Next slowest" }).click();
    assert.deepEqual([await frame(page), await page.textContent("#frame-time")], ["100", "6.00 ms 2nd slowest"]);
    await press(page, "]");
    await openTab(page, "Jobs");
    await page.getByRole("button", { name: "5.79 ms" }).click();
    assert.deepEqual([await frame(page), await page.inputValue("#search")], ["100", ""]);
    assert.match(await selection(page), /^physics .* 5.79 ms on worker 31/);
  }));

test("search marks the rows of every table, through sorting and past the limit of rows", () => {
  const crumb = (_, job) => ({ ph: "X", cat: "job", name: `crumb ${job}`, tid: 2, ts: job * 1000, dur: 900 - job, args: { job } });
  return withPage(pageOf(writeTrace("crumbs", Array.from({ length: 600 }, crumb))), async (page) => {
    await page.fill("#search", "crumb 599");
    for (const tab of ["Hierarchy", "Jobs"]) {
      await openTab(page, tab);
      assert.match(await page.textContent("#panel tr.hit"), /crumb 599/);
      await page.getByRole("button", { name: "Name" }).click();
      assert.equal(await page.locator("#panel tr.hit").count(), 1);
    }
  });
});

test("the keyboard alone reaches rows, slices, links, nodes and help, and never loses the focus", () =>
  withPage(gamePage, async (page) => {
    await press(page, "3", "r", "ArrowDown", "Enter");
    assert.match(await selection(page), /^load/);
    await press(page, "]");
    assert.match(await focused(page), /^load/);
    await press(page, "Shift+Tab", "Enter");
    assert.equal(await focused(page), "All frames");
    await press(page, "t", "ArrowRight");
    assert.match(await selection(page), /^wait in get/);
    await press(page, "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight");
    assert.match(await selection(page), /^draw/);
    await press(page, "l", "Enter");
    assert.deepEqual([(await selection(page)).slice(0, 5), await focused(page)], ["solve", "selection"]);
    await page.getByRole("tab", { name: "Threads" }).focus();
    await press(page, "ArrowRight", "Tab", "Enter");
    assert.match(await selection(page), /^load/);
    await press(page, "?");
    assert.ok(await page.locator("#help").isVisible());
    await press(page, "Escape", "Escape");
    assert.deepEqual([await page.locator("#help").isVisible(), (await selection(page)).slice(0, 6)], [false, "Select"]);
  }));

test("reload, Back, Forward and a link keep the place", () =>
  withPage(gamePage, async (page) => {
    const place = async () => {
      const { start, scale } = await view(page);
      const tab = await page.textContent('[aria-selected="true"]');
      return [await frame(page), await selection(page), tab, await page.inputValue("#search"), Math.round(start / 100), Math.round(scale)];
    };
    const travel = (steps) => page.evaluate((steps) => new Promise((resolve) => (addEventListener("popstate", () => setTimeout(resolve), { once: true }), history.go(steps))), steps);
    const first = await place();
    await press(page, "x");
    await clickLane(page, 0, 1400);
    await openTab(page, "Jobs");
    await press(page, "/", ..."load", "Escape", "w");
    await page.waitForFunction(() => location.hash.includes("view="));
    const [last, link] = [await place(), await page.evaluate("location.hash")];
    assert.deepEqual([last[0], last[1].slice(0, 7)], ["3", "present"]);
    await page.reload();
    assert.deepEqual(await place(), last);
    await travel(-3);
    assert.deepEqual(await place(), first);
    await travel(3);
    assert.deepEqual(await place(), last);

    const follow = async (hash) => (await page.evaluate(`history.replaceState(null, "", "${hash}")`), await page.reload(), place());
    assert.deepEqual(await follow(link), last);
    assert.deepEqual((await follow("#job=14")).slice(0, 2).map((text) => text.slice(0, 5)), ["3", "solve"]);
    assert.deepEqual(await follow("#frame=x&job=999&slice=999&tab=constructor&view=1_"), first);
  }));
