// Times one model's module and each build of LiteRT.js turn by turn, for webassembly.py, which passes the job.
// Prints the fastest turn of each in microseconds, or null for a build that fails.

const fs = require("fs");
const path = require("path");
const v8 = require("v8");

const TURN_MILLISECONDS = 20;
const ALIGNMENT = 64;
const PAGE_BYTES = 1 << 16;

const job = JSON.parse(process.argv[2]);
const file = (name) => path.join(job.folder, name);
const inputs = Array.from({ length: job.inputCount }, (_, index) => fs.readFileSync(file(`input_${index}`)));

// Every side runs optimised code from its first turn on.
v8.setFlagsFromString("--no-liftoff");
if (parseInt(process.versions.v8) < 12) v8.setFlagsFromString("--experimental-wasm-relaxed-simd");

function loadOurs() {
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(file("model.wasm"))));
  let end = exports.__heap_base.value;
  const addresses = [job.arenaBytes, ...inputs.map((input) => input.length), ...job.outputBytes].map((bytes) => {
    const start = Math.ceil(end / ALIGNMENT) * ALIGNMENT;
    end = start + bytes;
    return start;
  });
  exports.memory.grow(Math.ceil((end - exports.memory.buffer.byteLength) / PAGE_BYTES) + 1);
  const memory = new Uint8Array(exports.memory.buffer);
  inputs.forEach((input, index) => memory.set(input, addresses[1 + index]));
  const run = () => exports.model_run(...addresses);
  if (run() !== 0) throw new Error("model_run did not return 0");
  addresses.slice(1 + inputs.length).forEach((address, index) => {
    fs.writeFileSync(file(`output_${index}`), memory.subarray(address, address + job.outputBytes[index]));
  });
  return run;
}

// The package's own classes take no int8 tensors, so this calls the binding under them, which also saves their time.
async function loadLiteRt(build) {
  // It is a plain script, in a package of modules.
  const script = new Function("require", "__dirname", `${fs.readFileSync(build)}\nreturn ModuleFactory;`);
  const liteRt = await script(require, path.dirname(build))();
  liteRt.setupLogging();
  const environment = liteRt.LiteRtEnvironment.create(null);
  const bytes = fs.readFileSync(job.model);
  const address = liteRt._malloc(bytes.length);
  liteRt.HEAPU8.set(bytes, address);
  const model = liteRt.loadModel(environment, address, bytes.length);
  const options = { accelerator: "wasm", cpuOptions: { numThreads: 1 }, gpuOptions: {}, webNNOptions: {} };
  const compiled = await liteRt.compileModel(environment, model, options);
  const buffers = inputs.map((input, index) => {
    const [kind, type] = [liteRt.LiteRtTensorBufferType.HOST_MEMORY, model.getInputTensorType(0, index)];
    const buffer = liteRt.LiteRtTensorBuffer.createManaged(environment, kind, type, input.length);
    const address = buffer.lock(liteRt.LiteRtTensorBufferLockMode.WRITE);
    liteRt.HEAPU8.set(input, address);
    buffer.unlock();
    return buffer;
  });
  const run = () => compiled.run(0, buffers).forEach((output) => output.delete());
  run();
  return run;
}

// The processor's time leaves out what other programs take.
function turn(run) {
  run();
  const [start, usage] = [performance.now(), process.cpuUsage()];
  let runs = 0;
  do {
    run();
    runs += 1;
  } while (performance.now() - start < TURN_MILLISECONDS);
  const { user, system } = process.cpuUsage(usage);
  return (user + system) / runs;
}

async function main() {
  const runners = [loadOurs()];
  for (const build of job.builds) runners.push(await loadLiteRt(build).catch((error) => console.error(error)));
  const fastest = runners.map((run) => (run ? Infinity : null));
  for (let round = 0; round < job.rounds; round++) {
    runners.forEach((run, index) => run && (fastest[index] = Math.min(fastest[index], turn(run))));
  }
  console.log(JSON.stringify(fastest));
}

main();
