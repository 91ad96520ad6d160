// What a sub-composition's script sees in place of `document`, `gsap`, `window`, `__hyperframes` and `__timelines`.
import { makers } from "./mounts.js";
import { redirect } from "./selectors.js";

/** @typedef {import("./mounts.js").Mount} Mount */

/** @type {WeakMap<object, object>} The real object behind each view. */
const behind = new WeakMap();

/** @param {any} value @returns {any} */
const real = (value) => behind.get(value) ?? value;

/**
 * A stand-in for `target` that answers the names in `own` itself.
 * @param {any} target
 * @param {Record<string, unknown>} own
 * @returns {any}
 */
function view(target, own) {
  // A proxy of the real object could not answer differently for a property that is not configurable.
  const proxy = new Proxy(Object.create(null), {
    get(_, name) {
      if (Object.hasOwn(own, name)) return Reflect.get(own, name);
      const value = target[name];
      const isNative = typeof value === "function" && !value.prototype && /\[native code\]/.test(String(value));
      if (!isNative || Object.keys(value).length > 0 || name === "Proxy") return value;
      return (/** @type {unknown[]} */ ...args) => value.apply(target, args.map(real));
    },
    set: (_, name, value) => Reflect.set(target, name, real(value)),
    has: (_, name) => name in target,
    deleteProperty: (_, name) => Reflect.deleteProperty(target, name),
    defineProperty: (_, name, descriptor) => Reflect.defineProperty(target, name, descriptor),
    getPrototypeOf: () => Object.getPrototypeOf(target),
  });
  behind.set(proxy, target);
  return proxy;
}

/** @param {Mount} mount @param {string} selector @returns {Element[]} */
function select(mount, selector) {
  const own = redirect(selector, mount);
  return [...(mount.host.matches(own) ? [mount.host] : []), ...mount.host.querySelectorAll(own)];
}

/** @param {Mount} mount @returns {any} */
function scopedGsap(mount) {
  /** @param {unknown} targets @returns {unknown} */
  const resolve = (targets) => {
    if (typeof targets === "string") return select(mount, targets);
    return Array.isArray(targets) && targets.some((one) => typeof one === "string")
      ? targets.flatMap(resolve)
      : targets;
  };
  /** @param {unknown} value @returns {unknown} The element, if it is a selector of one in the mount. */
  const shape = (value) =>
    (typeof value === "string" && /^[#.][a-z_]/i.test(value) && select(mount, value)[0]) || value;
  /** @param {any} vars @returns {unknown} With the shapes that its plugins name. */
  const withShapes = (vars) => {
    const plugins = ["motionPath", "morphSVG"].filter((name) => vars?.[name]);
    const resolved = plugins.map((name) => {
      const value = vars[name];
      if (value.constructor === Object) {
        const keys = ["path", "align", "shape"].filter((key) => key in value);
        return [name, { ...value, ...Object.fromEntries(keys.map((key) => [key, shape(value[key])])) }];
      }
      return [name, shape(value) === value ? value : { [name === "morphSVG" ? "shape" : "path"]: shape(value) }];
    });
    return plugins.length > 0 ? { ...vars, ...Object.fromEntries(resolved) } : vars;
  };
  /** @param {any} owner @param {string[]} names */
  const resolving = (owner, names) =>
    Object.fromEntries(
      names.map((name) => {
        const method = owner[name];
        return [
          name,
          (/** @type {unknown[]} */ ...[targets, ...rest]) =>
            method.call(owner, resolve(targets), ...rest.map(withShapes)),
        ];
      }),
    );
  const { gsap } = window;
  const TWEENS = ["to", "from", "fromTo", "set"];
  return view(gsap, {
    ...resolving(gsap, TWEENS),
    timeline(/** @type {unknown} */ options) {
      const timeline = gsap.timeline(options);
      mount.made.add(timeline);
      return Object.assign(timeline, resolving(timeline, TWEENS));
    },
    utils: view(gsap.utils, {
      toArray: (/** @type {unknown[]} */ ...[targets, within]) =>
        gsap.utils.toArray(within ? targets : resolve(targets), real(within)),
      selector: (/** @type {unknown} */ within) =>
        gsap.utils.selector(typeof within === "string" ? select(mount, within)[0] : (within ?? mount.host)),
    }),
  });
}

/** @param {Mount} mount @returns {Record<string, unknown>} What stands in for each global. */
export function scopeOf(mount) {
  /** @param {string} selector */
  const querySelector = (selector) => {
    const found = select(mount, selector);
    // A host often has the id of an element in its file, which is the one that the file means.
    return found.find((element) => element !== mount.host) ?? found[0] ?? null;
  };
  /** @param {"createElement" | "createElementNS"} name */
  const making =
    (name) =>
    (/** @type {unknown[]} */ ...args) => {
      const element = Reflect.apply(document[name], document, args);
      makers.set(element, mount);
      return element;
    };
  const scopedDocument = view(document, {
    createElement: making("createElement"),
    createElementNS: making("createElementNS"),
    querySelector,
    querySelectorAll: (/** @type {string} */ selector) => select(mount, selector),
    getElementById: (/** @type {string} */ id) => (id ? querySelector(`#${CSS.escape(id)}`) : null),
  });
  /** @param {string | symbol} key @returns {string} */
  const keyOf = (key) => (key === mount.authoredId || key === mount.innerId ? mount.id : String(key));
  const registry = new Proxy(window.__timelines, {
    get: (_, key) => window.__timelines[keyOf(key)],
    set: (_, key, timeline) => Reflect.set(window.__timelines, keyOf(key), timeline),
  });
  behind.set(registry, window.__timelines);
  const hyperframes = {
    ...window.__hyperframes,
    getVariables: () => ({ ...mount.values }),
    assetUrl(/** @type {string} */ path) {
      const file = mount.file.split("/").map(encodeURIComponent).join("/");
      return new URL(path, new URL(file, document.baseURI)).href;
    },
  };
  Object.defineProperty(hyperframes, "pretext", { get: () => window.__hyperframes.pretext });
  const scopedWindow = view(window, { __timelines: registry, __hyperframes: hyperframes });
  const scope = { document: scopedDocument, window: scopedWindow, __hyperframes: hyperframes, __timelines: registry };
  return window.gsap ? { ...scope, gsap: scopedGsap(mount) } : scope;
}
