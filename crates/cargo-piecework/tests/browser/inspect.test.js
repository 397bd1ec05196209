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
const count = (page) => page.locator("#count").textContent();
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
    await page.getByText("<core::panicking::panic_bounds_check>").click();
    assert.match(await page.locator("#code .title").textContent(), /^core::panicking::panic_bounds_check$/);

    await page.keyboard.press("Backspace");
    await page.locator("#back").click();
    assert.match(await currentRow(page), /jbe/);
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

test("the list filters, levels switch, and only the rows in view exist", { skip: process.arch !== "x64" }, () =>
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

    await page.fill("#filter", "");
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

test("search sees addresses, ignores padding, keeps its place and refuses what would never end", () =>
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
    await page.keyboard.press(".");
    assert.equal(await currentRow(page), start);
    await page.fill("#query", "(\\w+ ?)+;");
    assert.match(await count(page), /^bad regex: a repeat inside/);
  }));

test("a job is chosen by keyboard, and a reload and Back keep the place", () =>
  withPage(samplePage, async (page) => {
    const item = () => page.textContent("#items .current .name");
    for (const key of ["f", ..."scale<", "Enter", "J", "j"]) await page.keyboard.press(key);
    const row = await currentRow(page);
    assert.equal(await item(), "formats::scale<f64>");
    await page.reload();
    await pick(page, "formats::pick");
    await page.goBack();
    assert.deepEqual([await item(), await currentRow(page)], ["formats::scale<f64>", row]);
    await page.keyboard.press("?");
    assert.ok(await page.isVisible("#help"));
  }));

test("a selection outlasts scrolling, and is copied as lines", { skip: process.arch !== "x64" }, () =>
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
    const copied = await page.evaluate(() => {
      const clipboardData = new DataTransfer();
      document.dispatchEvent(new ClipboardEvent("copy", { clipboardData }));
      return clipboardData.getData("text/plain");
    });
    assert.match(copied, /^corpus::to_int.*\n.*\n.*\n$/);
  }));
