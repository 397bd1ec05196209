import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { crate, piecework, scratch, screenshot, withPage } from "./harness.js";

const formats = join(crate, "tests/fixtures/formats");
const library = join(formats, "built/x86_64-unknown-linux-gnu/libformats.so");

function writePage(name, args, options) {
  const file = join(scratch, `${name}.html`);
  piecework(["inspect", ...args, "--output", file], { stdio: "pipe", ...options });
  return file;
}

const samplePage = writePage("sample", ["--binary", library, "--functions"], { cwd: formats });
const corpusPage = writePage("corpus", [], {
  cwd: join(crate, "tests/fixtures/corpus"),
  env: { ...process.env, CARGO_TARGET_DIR: join(crate, "../../target/tmp/fixtures") },
});

const currentRow = (page) => page.locator("#code .row.current").textContent();
const codeText = (page) => page.locator("#code").textContent();
const count = (page) => page.locator("#count", { hasNotText: "searching" }).textContent();
const currentItem = (page) => page.textContent("#items .current .name");
const level = (page) => page.textContent("#levels [aria-pressed=true]");
const waitForRow = (page, hasText) => page.locator("#code .row.current", { hasText }).waitFor();
const onX86 = { skip: process.arch !== "x64" };

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** What the browser's own command to copy would put on the clipboard. */
const copied = (page) =>
  page.evaluate(() => {
    const event = new ClipboardEvent("copy", { clipboardData: new DataTransfer() });
    document.dispatchEvent(event);
    return event.clipboardData.getData("text/plain");
  });
const pick = (page, name) => page.locator("#items .name").getByText(name, { exact: true }).click();

test("a job opens at its hot loop, with source, arrows and colours", () =>
  withPage(samplePage, async (page) => {
    await pick(page, "formats::scale<f32>");
    assert.match(await currentRow(page), /loop 1: vectorised, 4 × f32/);
    assert.match(await codeText(page), /lib\.rs:15 {2}\*x \*= k;/);

    // A scroll event replaces the rows, so finding one and reading it must be a single step.
    const colourOf = (mnemonic) => getComputedStyle([...document.querySelectorAll("#code .row span")].find((span) => span.textContent.includes(mnemonic))).color;
    const colour = (mnemonic) => page.evaluate(colourOf, mnemonic);
    assert.notEqual(await colour("mulps"), await colour("mulss"));
    await page.getByText("mulps").first().click();
    assert.equal(await page.locator("#description").textContent(), "Multiply (4 × f32 at once)");

    assert.equal(await page.locator("#code path.lit").count(), 0);
    await page.getByText("jne").first().click();
    assert.equal(await page.locator("#code path.lit").count(), 1);
    await page.locator("#code .register").getByText("xmm2").first().click();
    assert.ok((await page.locator(".register.lit").count()) >= 3);
  }));

test("jumps and calls are followed into a folded panic path, and retraced", () =>
  withPage(samplePage, async (page) => {
    await pick(page, "formats::pick");
    assert.doesNotMatch(await codeText(page), /panic_bounds_check/);
    await page.locator("#code .row", { hasText: "jbe" }).locator(".label").click();
    await page.locator("#code").getByText("<core::panicking::panic_bounds_check>").click();
    assert.match(await page.textContent("#name"), /^core::panicking::panic_bounds_check$/);

    await page.keyboard.press("Backspace");
    await waitForRow(page, "panic_bounds_check");
    await page.locator("#back").click();
    await waitForRow(page, "jbe");
    await page.locator("#code").press(" ");
    assert.doesNotMatch(await codeText(page), /jbe/);
  }));

test("search counts, marks and steps in each mode", () =>
  withPage(samplePage, async (page) => {
    await pick(page, "formats::scale<f32>");
    await page.locator("#query").pressSequentially("mul");
    assert.equal(await count(page), "1 of 3 found");
    assert.deepEqual(await page.locator("mark").allTextContents(), ["mul", "mul", "mul"]);
    await page.keyboard.press("Shift+Enter");
    assert.equal(await count(page), "3 of 3 found");
    assert.match(await currentRow(page), /mulss/);

    await page.fill("#query", "MULP");
    assert.equal(await count(page), "0 found");
    await page.check("#ignores-case");
    assert.match(await count(page), /of 2 found/);
    await page.check("#whole-word");
    assert.equal(await count(page), "0 found");

    await page.check("#is-regex");
    await page.fill("#query", "mul(");
    assert.match(await count(page), /^bad regex: /);
    await page.fill("#query", "mulpd +xmm\\d");
    await page.check("#everywhere");
    assert.equal(await count(page), "1 of 2 found");
    assert.match(await page.locator("#items .current").textContent(), /scale<f64>/);
    assert.match((await page.locator("mark.current").allTextContents()).join(""), /^mulpd +xmm\d$/);
  }));

test("the list filters, levels switch, and only the rows in view exist", onX86, () =>
  withPage(corpusPage, async (page) => {
    assert.ok((await page.locator("#items .row").count()) < 45);
    await page.locator("#code").click();
    await page.fill("#filter", "TO_INT");
    await pick(page, "corpus::to_int");
    await page.getByRole("button", { name: "x86-64-v4" }).click();
    assert.match(await codeText(page), /why: it casts floats to integers/);

    const lines = await page.locator("#code").evaluate((box) => box.scrollHeight / 20);
    assert.ok(lines > 500 && (await page.locator("#code .row").count()) < 45);
    await page.locator("#code").evaluate((box) => box.scrollTo(0, box.scrollHeight));
    await page.locator(`#code .row[data-row="${lines - 1}"]`).waitFor();

    await page.fill("#filter", "b");
    await pick(page, "corpus::bytes_to_floats");
    await page.getByRole("button", { name: "x86-64-v3" }).click();
    assert.match(await currentRow(page), /8 × f32/);
    await page.fill("#query", "ymm1");
    await screenshot(page, "inspector-page");
  }));

test("markup and escape codes in the source stay text", () => {
  const hostile = "</script><img src=x onerror=alert(1)><!-- \x1b[2J 粒子";
  mkdirSync(join(scratch, "src"));
  writeFileSync(join(scratch, "src/lib.rs"), `${hostile}\r\n`.repeat(70));
  return withPage(writePage("hostile", ["pick", "--binary", library], { cwd: scratch }), async (page) => {
    assert.ok((await codeText(page)).includes(hostile.replace("\x1b", "\\u{1b}")));
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("search sees addresses, ignores padding, keeps its place and gives up on what would never end", () =>
  withPage(samplePage, async (page) => {
    await pick(page, "formats::scale<f32>");
    const start = await currentRow(page);
    await page.locator("#query").pressSequentially("mulss xmm");
    assert.equal(await count(page), "1 of 1 found");
    const address = (await currentRow(page)).split(" ")[0];
    await page.locator("#query").pressSequentially("!");
    assert.equal(await currentRow(page), start);
    await page.fill("#query", address);
    await page.keyboard.press("Escape");
    assert.equal(await page.inputValue("#query"), address);
    assert.match(await currentRow(page), /mulss/);
    assert.match(await page.textContent("#context"), /\*x \*= k;/);

    await page.check("#is-regex");
    assert.equal(await count(page), "1 of 1 found");
    await page.keyboard.press(".");
    assert.equal(await currentRow(page), start);
    await page.fill("#query", "(.|.|.)+!");
    assert.equal(await count(page), "this regex takes too long");
    await page.fill("#query", "mul.s");
    assert.equal(await count(page), "1 of 3 found");
  }));

test("every view is reached by keys, which work after a click on a control", onX86, () =>
  withPage(corpusPage, async (page) => {
    await press(page, "f", ..."saxpy", "Enter");
    assert.equal(await currentItem(page), "corpus::saxpy");
    await press(page, "c", "]");
    assert.match(await level(page), /^x86-64-v4 16 × f32/);
    assert.match(await currentRow(page), /loop 2: the remainder/);
    await press(page, ".");
    assert.match(await currentRow(page), /loop 1: vectorised/);

    await press(page, "/", ..."zmm", "Escape", "r");
    assert.ok((await page.locator(".register.lit").count()) > 0);
    await page.click("#ignores-case");
    const hit = parseInt(await count(page));
    await press(page, "n");
    assert.equal(parseInt(await count(page)), hit + 1);
    await page.getByRole("button", { name: "baseline" }).press("Enter");
    await press(page, "Tab", "Enter");
    assert.match(await level(page), /^x86-64-v3/);

    await page.fill("#filter", "");
    await page.locator("#items").press("Home");
    await press(page, "ArrowDown", "J", "?");
    assert.equal(await currentItem(page), "corpus::add_u128");
    assert.ok(await page.isVisible("#help"));
  }));

test("a reload, Back and a shared link keep the place, and the list shows that level", onX86, () =>
  withPage(corpusPage, async (page) => {
    const place = async () => [await currentItem(page), await level(page), await currentRow(page), await page.textContent("#items")];
    await pick(page, "corpus::add_i32");
    await page.getByRole("button", { name: "baseline" }).click();
    await press(page, "j", "j", "j");
    const start = await place();
    await page.reload();
    assert.deepEqual(await place(), start);
    const link = await page.evaluate(() => location.href);

    await page.getByRole("button", { name: "x86-64-v4" }).click();
    await pick(page, "corpus::clamp");
    await page.evaluate(() => history.go(-2));
    await waitForRow(page, start[2]);
    assert.deepEqual(await place(), start);

    await page.check("#everywhere");
    await page.fill("#query", "zmm");
    assert.equal(await page.textContent("#caption"), "Verdicts at x86-64-v4");
    assert.match(await page.textContent("#items"), /corpus::clamp16 × f32/);

    await page.goto("about:blank");
    await page.goto(link);
    assert.deepEqual(await place(), start);
  }));

test("in a narrow window the reason, the fix and the row's source line are whole", onX86, () =>
  withPage(corpusPage, async (page) => {
    await press(page, "f", ..."look_up_and", "Enter", "PageDown", "PageDown", "/", ..."vaddss", "Escape");
    assert.match(await page.textContent("#why"), /index that comes from the data \(src.main\.rs:\d+\)$/);
    assert.match(await page.textContent("#fix"), /^no fix is known/);
    assert.match(await page.textContent("#context"), /^main\.rs:\d+ /);
    const isWhole = (box) => box.scrollWidth <= box.clientWidth && box.getBoundingClientRect().right <= innerWidth && box.getBoundingClientRect().bottom <= innerHeight;
    for (const id of ["#why", "#fix", "#context", "#keys", "body"]) assert.ok(await page.locator(id).evaluate(isWhole), id);
    await screenshot(page, "inspector-narrow");
  }, { width: 960, height: 600 }));

test("a selection outlasts scrolling and is copied as lines, and so is a whole listing", onX86, () =>
  withPage(corpusPage, async (page) => {
    await page.fill("#filter", "to_int");
    await pick(page, "corpus::to_int");
    await page.getByRole("button", { name: "x86-64-v4" }).click();
    await page.locator("#code").press("Home");
    const row = (index) => page.locator(`#code .row[data-row="${index}"]`);
    await row(2).waitFor();
    await page.evaluate(() => {
      const [first, , last] = document.querySelectorAll("#code .row");
      getSelection().setBaseAndExtent(first, 0, last, last.childNodes.length);
      document.getElementById("code").scrollTo(0, 4000);
    });
    await row(210).waitFor();
    assert.match(await copied(page), /^corpus::to_int.*\n.*\n.*\n$/);

    await press(page, "Control+a");
    const all = await copied(page);
    assert.ok(all.startsWith("corpus::to_int") && all.split("\n").length > 500);
  }));
