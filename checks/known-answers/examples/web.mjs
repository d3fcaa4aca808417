// Runs the module built from web.rs. It gets a console and nothing else: no source of randomness.
import { readFileSync } from "node:fs";

const print = (text, len) =>
  process.stdout.write(new TextDecoder().decode(new Uint8Array(instance.exports.memory.buffer, text, len)));
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host: { print } });
process.exitCode = instance.exports.check_known_answers() ? 0 : 1;
