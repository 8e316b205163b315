// The same asserts in one long-lived Python, for large suites:
//   {type: javascript, value: "file://judgepack_asserts.cjs:rubric"}
const { spawn } = require("node:child_process");
const { basename, resolve } = require("node:path");
const { createInterface } = require("node:readline");
const { pathToFileURL } = require("node:url");

const SHIM = 2; // this file's version
const PASSED_ON = /^(basePath|tools|instructions|system.*)$/;
const IDLE_MS = 5000; // then Python leaves, so that a later run in watch mode sees your edits
let worker;

function start() {
  const python = process.env.PROMPTFOO_PYTHON || "python";
  const child = spawn(python, ["-P", "-m", "judgepack.promptfoo.resident", __dirname]);
  const self = { child, calls: new Map(), next: 0, stderr: "" };
  const retire = () => (worker = worker === self ? undefined : worker);
  const fail = (why) => {
    retire();
    for (const call of self.calls.values()) call.reject(new Error(`${why} ${self.stderr}`));
  };
  child.on("error", (error) => fail(`judgepack could not start ${python}: ${error.message}`));
  child.on("close", (code, signal) => fail(`judgepack's Python died (${signal ?? code}).`));
  child.stdin.on("error", retire);
  child.stderr.on("data", (text) => (self.stderr = (self.stderr + text).slice(-2000)));
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (!line.startsWith('{"id"')) return;
    const { id, result, error } = JSON.parse(line);
    const call = self.calls.get(id);
    self.calls.delete(id);
    error ? call.reject(new Error(error)) : call.resolve(result);
    if (self.calls.size > 0) return;
    hold(self, "unref");
    self.idle = setTimeout(() => (retire(), child.stdin.end()), IDLE_MS).unref();
  });
  return self;
}

// An idle child must not keep promptfoo from exiting. It leaves when its stdin closes.
function hold({ child }, how) {
  for (const handle of [child, child.stdin, child.stdout, child.stderr]) handle[how]();
}

// promptfoo evaluates `contextTransform` only for its own asserts, so it is done here for ours.
async function withContext(entry, output, context) {
  const { type, value, config, weight, threshold, contextTransform: code } = entry;
  const set = await Promise.all((entry.assert ?? []).map((each) => withContext(each, output, context)));
  const plain = { type, value, config, weight, threshold, assert: set };
  if (!code || !String(value).includes(basename(__filename))) return plain;
  plain.contextTransform = String(code);
  try {
    const contextValue = await (await compile(code))(output, context);
    return contextValue == null ? { ...plain, contextError: "it gave nothing" } : { ...plain, contextValue };
  } catch (error) {
    return { ...plain, contextError: error.message };
  }
}

async function compile(code) {
  if (typeof code === "function") return code;
  const [, file, name] = code.match(/^file:\/\/(.+?)(?::(\w+))?$/) ?? [];
  if (!file) return new Function("output", "context", code.includes("\n") ? code : `return ${code}`);
  const loaded = await import(pathToFileURL(resolve(__dirname, file)));
  return name ? (loaded[name] ?? loaded.default[name]) : loaded.default;
}

async function ask(name, output, { prompt, vars, test, config, provider, providerResponse, trace }) {
  const whole = providerResponse?.providerTransformedOutput ?? output;
  const seen = { vars, prompt: { label: prompt }, metadata: providerResponse?.metadata };
  const { assert } = await withContext({ assert: test?.assert }, whole, seen);
  // The provider holds its API key, so only its folder and what the model saw are passed on.
  const settings = Object.entries(provider?.config ?? {}).filter(([key]) => PASSED_ON.test(key));
  const context = {
    prompt, vars, config, providerResponse, trace,
    test: { assert, threshold: test?.threshold, metadata: test?.metadata, options: { repeat: test?.options?.repeat } },
    provider: { config: Object.fromEntries(settings) },
  };
  const self = (worker ??= start());
  const id = self.next++;
  const line = JSON.stringify({ id, shim: SHIM, name, output, context });
  clearTimeout(self.idle);
  hold(self, "ref");
  return new Promise((resolve, reject) => {
    self.child.stdin.write(line + "\n");
    self.calls.set(id, { resolve, reject });
  });
}

for (const name of ["rubric", "check", "pairwise", "consistency", "stability"]) {
  exports[name] = (output, context) => ask(name, output, context);
}
