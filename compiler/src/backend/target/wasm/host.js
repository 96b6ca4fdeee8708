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

// No term of this series is negative, so nothing cancels.
function erf(x) {
  if (!(Math.abs(x) < 6)) return Math.sign(x);
  let sum = x;
  for (let odd = 3, term = x; Math.abs(term) > 1e-17 * Math.abs(sum); odd += 2) sum += term *= (2 * x * x) / odd;
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

// JavaScript gives NaN where C gives 1.
const pow = (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y);

const { exp, log, sin, cos, tanh } = Math;
for (const [name, libm] of Object.entries({ erf, exp, log, sin, cos, tanh, pow })) env[name] = env[name + "f"] = libm;

const instance = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(process.argv[1])), { env });
process.exitCode = instance.exports.start();
