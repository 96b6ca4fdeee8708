// Runs the driver's module, which is named by the first argument, on standard input and output.

const fs = require("fs");
const bytes = (address, count) => new Uint8Array(instance.exports.memory.buffer, address >>> 0, count);

const env = {
  hostFail(address) {
    const text = bytes(address);
    fs.writeSync(2, text.subarray(0, text.indexOf(0)));
    process.exit(1);
  },
  hostRead(address, count) {
    for (let done = 0, got; done < count; done += got) {
      if (!(got = fs.readSync(0, bytes(address + done, count - done)))) return 0;
    }
    return 1;
  },
  hostWrite(address, count) {
    for (let done = 0; done < count; ) done += fs.writeSync(1, bytes(address + done, count - done));
  },
  hostNanoseconds: () => performance.now() * 1e6,
};

for (const name of ["exp", "log", "sin", "cos", "tanh", "pow"]) env[name] = env[name + "f"] = Math[name];

const instance = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(process.argv[1])), { env });
process.exitCode = instance.exports.start();
