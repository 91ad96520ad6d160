// Loaded into the HyperFrames process, so that it resolves no host name but localhost.
// With a network it adds font weights from Google Fonts, and its picture would depend on the machine.
import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";

const { lookup } = dns;

Object.assign(dns, {
  lookup(/** @type {string} */ host, /** @type {any[]} */ ...rest) {
    if (/^(localhost|127\.0\.0\.1|::1?|0\.0\.0\.0)$/.test(host)) return Reflect.apply(lookup, dns, [host, ...rest]);
    process.nextTick(rest.at(-1), Object.assign(new Error(`getaddrinfo ENOTFOUND ${host}`), { code: "ENOTFOUND" }));
  },
});
syncBuiltinESMExports();
