// Runs the program's `main`. A failed assertion there is a trap, which throws.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
assert.equal(instance.exports.main(0, 0), 0);
console.log("the jobs ran with no threads");
