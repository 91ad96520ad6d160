// What HyperFrames gives a script beyond GSAP's own: the ease `hold`, and features that are refused by name. A classic
// script, as it must come first.
(() => {
  const { problems, setup } = window.__motionbox;

  /** @param {string} name */
  function refuse(name) {
    const problem = `${name} is not supported`;
    if (!problems.includes(problem)) problems.push(problem);
  }

  /** @param {Record<string, any>} eases GSAP's table, whose prototype is asked for each name that it lacks. */
  function extend(eases) {
    if (!setup.rules.hasOmApi) eases.hold = Math.floor;
    /** @type {ProxyHandler<object>} */
    const handler = {
      get(target, name) {
        const [, kind] = /^(spring|wiggle|custom)\(/.exec(String(name)) ?? [];
        if (kind && !eases[kind]) refuse(`the ease ${JSON.stringify(name)}`);
        return Reflect.get(target, name);
      },
    };
    Object.setPrototypeOf(eases, new Proxy({}, handler));
  }

  // An imported or bundled GSAP has no global, but every copy assigns this name as it fills its table.
  const NAME = "Strong.easeInOut";
  Object.defineProperty(Object.prototype, NAME, {
    configurable: true,
    set(value) {
      Object.defineProperty(this, NAME, { value, writable: true, enumerable: true, configurable: true });
      if (Object.hasOwn(this, "power1.out")) extend(this);
    },
  });

  const [grade, idle] = [() => refuse("__hf.colorGrading"), () => {}];
  const colorGrading = { setGrading: grade, setCompare: grade, getStatus: idle, refresh: idle, redraw: idle };
  Object.assign(window.__hf, { colorGrading: { ...colorGrading, waitForActiveLuts: async () => {} } });
  Object.defineProperty(window.__hyperframes, "pretext", { get: () => refuse("__hyperframes.pretext") });
})();
