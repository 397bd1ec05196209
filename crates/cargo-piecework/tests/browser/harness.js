// What the tests of both pages share: the command, a scratch folder and one browser.
//
// That is Chromium, or with BROWSER_UNDER_TEST=firefox the system's Firefox, over WebDriver BiDi.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

/** The folder of the cargo-piecework crate. */
export const crate = fileURLToPath(new URL("../..", import.meta.url));

/** A folder that is removed when the tests of this file end. */
export const scratch = mkdtempSync(join(tmpdir(), "piecework-browser-"));

const WATCHDOG_MS = 120_000;

export const isFirefox = process.env.BROWSER_UNDER_TEST === "firefox";

let browser;

after(async () => {
  await browser?.close();
  rmSync(scratch, { recursive: true });
});

/** Runs `cargo piecework ...args` and returns what it printed. */
export function piecework(args, options = {}) {
  const command = process.env.CARGO_PIECEWORK;
  assert.ok(command, "run these tests through scripts/verify browser");
  return execFileSync(command, args, { encoding: "utf8", maxBuffer: 1 << 30, ...options });
}

/** Runs `body` on the page in `file`. Fails if the page throws, opens a dialog or loads anything. */
export async function withPage(file, body, viewport = { width: 1400, height: 800 }) {
  browser ??= await launch();
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(WATCHDOG_MS);
  const url = pathToFileURL(file).href;
  const faults = [];
  page.on("pageerror", (error) => faults.push(`threw ${error.stack}`));
  page.on("console", (message) => message.type() === "error" && faults.push(`logged ${message.text()}`));
  page.on("dialog", (dialog) => faults.push(`opened a dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    const isOwn = request.url().startsWith(url) || /^(data|blob):/.test(request.url());
    if (!isOwn) faults.push(`loaded ${request.url()}`);
  });
  try {
    await page.goto(url);
    await body(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Saves a picture of the page in the folder that SCREENSHOTS names, if it names one. */
export async function screenshot(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: join(folder, `${name}${isFirefox ? "-firefox" : ""}.png`) });
}

function launch() {
  if (isFirefox) return firefox.launch({ channel: "moz-firefox", executablePath: find("FIREFOX", ["firefox-esr", "firefox"]) });
  const executablePath = find("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  // Scrollbars take room from a page, so they are shown as users have them.
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"], ignoreDefaultArgs: ["--hide-scrollbars"] });
}

function find(variable, names) {
  const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env[variable] ?? paths.find((path) => existsSync(path));
  assert.ok(found, `${names[0]} is not on PATH; install it, or set ${variable} to its path`);
  return found;
}
