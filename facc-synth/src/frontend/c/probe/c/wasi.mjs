// Runs the module that `wasi.c` is a part of: node wasi.mjs MODULE. Each sequence of calls gets a new instance.
import { closeSync, openSync, readFileSync, readSync, writeSync } from "node:fs";
import { Script, createContext } from "node:vm";

const [ASK_RUN, TELL_READY, TELL_END] = [1, 1n, 4n];
const [END_CLEAN, END_HANGS, END_CRASHES, END_EXITS] = [0, 1, 2, 3];
const BAD_FILE = 8;
// Steps decide. This only stops code that is not counted.
const MOST_MILLISECONDS = 300_000;

class Ending {
    constructor(why) {
        this.why = why;
    }
}

function transfer(move, stream, bytes) {
    for (let done = 0; done < bytes.length; ) {
        const count = move(stream, bytes, done, bytes.length - done);
        if (count === 0) process.exit(0);
        done += count;
    }
}

const tellWords = (...words) => transfer(writeSync, 1, new Uint8Array(BigUint64Array.from(words).buffer));

// Gives the exports of a new instance. All that it can do to the system is to print, which is only counted, and to exit.
function instantiate(module) {
    let printed = 0;
    const bytesAt = (address, count) => new Uint8Array(exports.memory.buffer, address >>> 0, count >>> 0);
    const end = (why) => {
        throw new Ending(why);
    };
    const write = (stream, pieces, count, result) => {
        const view = new DataView(exports.memory.buffer);
        const before = printed;
        for (let piece = 0; piece < count; piece++) printed += view.getUint32(pieces + 8 * piece + 4, true);
        view.setUint32(result, printed - before, true);
        return 0;
    };

    const system = { fd_write: write, proc_exit: () => end(END_EXITS) };
    const { exports } = new WebAssembly.Instance(module, {
        probe: {
            receive: (address, count) => transfer(readSync, 0, bytesAt(address, count)),
            tell: (address, count) => transfer(writeSync, 1, bytesAt(address, count)),
            printed: () => printed,
            end,
        },
        wasi_snapshot_preview1: new Proxy(system, { get: (known, name) => known[name] ?? (() => BAD_FILE) }),
    });
    exports.start();
    return exports;
}

const context = createContext({});
const script = new Script("work()");

function runSequence(module, bytes) {
    try {
        context.work = () => instantiate(module).serve(ASK_RUN, bytes);
        script.runInContext(context, { timeout: MOST_MILLISECONDS });
        return END_CLEAN;
    } catch (error) {
        if (error instanceof Ending) return error.why;
        return error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? END_HANGS : END_CRASHES;
    }
}

if (process.argv.length > 2) {
    const module = new WebAssembly.Module(readFileSync(process.argv[2]));
    const forReferences = instantiate(module);
    // The end of standard error tells the host that all is loaded. Node must not reuse its number.
    closeSync(2);
    openSync("/dev/null", "w");
    tellWords(TELL_READY);

    const head = new BigUint64Array(2);
    for (;;) {
        transfer(readSync, 0, new Uint8Array(head.buffer));
        const [what, bytes] = [Number(head[0]), Number(head[1])];
        if (what === ASK_RUN) tellWords(TELL_END, BigInt(runSequence(module, bytes)));
        else forReferences.serve(what, bytes);
    }
}
