// Loads traces in Perfetto's trace processor, which must report no error and keep every slice and arrow.
//
// Usage: node load-in-perfetto.mjs FOLDER TRACE...
// FOLDER has `engine_bundle.js` and the wasm files of Perfetto's UI. `scripts/verify perfetto` gets them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runInThisContext } from "node:vm";

// The numbers of methods and fields in Perfetto's trace_processor.proto.
const METHOD = { append: 1, finalize: 2, query: 3, reset: 11 };
const RPC = { method: 2, fatalError: 5, data: 101, query: 103, appendResult: 201, queryResult: 203 };
const [MESSAGE, SQL, ERROR, BATCH, STRING_CELLS] = [1, 1, 2, 3, 5];

const varint = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...varint(number >>> 7)]);
const field = (number, bytes) => Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]), bytes]);

/** The length-delimited fields at this path of numbers. The replies have only those and varints. */
function fieldsAt(bytes, wanted, ...path) {
  const found = [];
  let at = 0;
  const next = () => (bytes[at] < 128 ? bytes[at++] : (bytes[at++] & 127) + 128 * next());
  while (at < bytes.length) {
    const [tag, value] = [next(), next()];
    if (tag % 8 !== 2) continue;
    if (tag >>> 3 === wanted) found.push(bytes.subarray(at, at + value));
    at += value;
  }
  return path.length === 0 ? found : found.flatMap((inner) => fieldsAt(inner, ...path));
}

/** The bundle is a web worker's script, so it gets the little of a worker that it uses. */
async function startProcessor(folder) {
  const self = { location: { href: "worker:/" } };
  class XMLHttpRequest {
    open(_, name) {
      this.response = readFileSync(join(folder, basename(name)));
    }
    send() {}
  }
  const source = readFileSync(join(folder, "engine_bundle.js"), "utf8");
  const worker = { self, WorkerGlobalScope: class {}, XMLHttpRequest, console: { log() {}, warn() {}, error() {} }, process: undefined };
  runInThisContext(`(${Object.keys(worker)}) => {${source}\n}`)(...Object.values(worker));
  // It finishes starting in a promise.
  await sleep(0);

  const replies = [];
  const port = { postMessage: (bytes) => replies.push(bytes) };
  self.onmessage({ data: port });
  return (method, ...fields) => {
    port.onmessage({ data: field(MESSAGE, Buffer.concat([Buffer.from([RPC.method * 8, method]), ...fields])) });
    const reply = Buffer.concat(replies.splice(0));
    const errors = [[RPC.fatalError], [RPC.appendResult, ERROR], [RPC.queryResult, ERROR]].flatMap((path) => fieldsAt(reply, MESSAGE, ...path));
    assert.equal(errors.join(), "");
    return reply;
  };
}

const [folder, ...traces] = process.argv.slice(2);
const call = await startProcessor(folder);

function query(expression, source) {
  const reply = call(METHOD.query, field(RPC.query, field(SQL, Buffer.from(`select cast(${expression} as text) from ${source}`))));
  return fieldsAt(reply, MESSAGE, RPC.queryResult, BATCH, STRING_CELLS).join("").replace("\0", "");
}

function load(bytes) {
  call(METHOD.reset);
  call(METHOD.append, field(RPC.data, bytes));
  call(METHOD.finalize);
  return query("group_concat(name || ' ' || value)", "stats where severity != 'info' and value > 0");
}

// A check that cannot fail would prove nothing.
assert.match(load(Buffer.from('{"traceEvents":[{"ph":"f","cat":"flow","name":"after","id":1,"pid":1,"tid":1,"ts":1,"bp":"e"}]}')), /flow/);

for (const path of traces) {
  const bytes = readFileSync(path);
  assert.equal(load(bytes), "", `${path} has errors`);
  const ofPhases = (phases) => JSON.parse(bytes).traceEvents.filter((event) => phases.includes(event.ph));
  const slices = ofPhases("Xib");
  const nanos = slices.reduce((sum, slice) => sum + Math.round((slice.dur ?? 0) * 1e3), 0);
  const [count, time, arrows] = [query("count(*)", "slice"), query("sum(dur)", "slice"), query("count(*)", "flow")].map(Number);
  assert.deepEqual({ path, count, arrows }, { path, count: slices.length, arrows: ofPhases("s").length });
  // It may round each time the other way.
  assert.ok(Math.abs(time - nanos) <= 2 * count, `${path} has slices of ${nanos} ns, and Perfetto sees ${time}`);
  const sticksOut = query("count(*)", "slice inner_ join slice outer_ on inner_.parent_id = outer_.id where inner_.ts + inner_.dur > outer_.ts + outer_.dur + 2");
  assert.equal(sticksOut, "0", `${path} has slices that outlast their parents`);
  console.log(`${basename(path)}: ${count} slices and ${arrows} arrows, with no error`);
}
