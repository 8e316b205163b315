// The same asserts in one long-lived Python, for large suites:
//   {type: javascript, value: "file://judgepack_asserts.cjs:rubric"}
const { spawn } = require("node:child_process");
const { createInterface } = require("node:readline");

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

function ask(name, output, { prompt, vars, test, config, provider, providerResponse }) {
  const self = (worker ??= start());
  clearTimeout(self.idle);
  hold(self, "ref");
  const { cost, latencyMs, cached } = providerResponse ?? {};
  // The provider holds its API key, so only its folder is passed on.
  const context = {
    prompt, vars, config,
    test: { metadata: test?.metadata, options: { repeat: test?.options?.repeat } },
    provider: { config: { basePath: provider?.config?.basePath } },
    providerResponse: { cost, latencyMs, cached },
  };
  return new Promise((resolve, reject) => {
    const id = self.next++;
    self.child.stdin.write(JSON.stringify({ id, name, output, context }) + "\n");
    self.calls.set(id, { resolve, reject });
  });
}

for (const name of ["rubric", "check", "pairwise", "consistency", "stability"]) {
  exports[name] = (output, context) => ask(name, output, context);
}
