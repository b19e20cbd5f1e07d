// Prints what the module that is built from lean/ gives: node difference.mjs MODULE. It is offered no imports.
import { readFileSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
console.log(new WebAssembly.Instance(module, {}).exports.difference());
