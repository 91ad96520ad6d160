// Keeps hold of what a script can put out of the runtime's reach: closed shadow roots, and the bytes behind a revoked
// URL. A classic script, as it must come first.
(() => {
  /** @type {ShadowRoot[]} */
  const roots = [];
  /** @type {Map<string, Promise<Response | null>>} */
  const revoked = new Map();
  window.__motionboxReach = { roots, revoked, revoke: URL.revokeObjectURL };

  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    roots.push(root);
    return root;
  };

  const [{ revokeObjectURL }, read] = [URL, window.fetch.bind(window)];
  URL.revokeObjectURL = (url) => {
    const isNew = String(url).startsWith("blob:") && !revoked.has(url);
    if (isNew)
      revoked.set(
        url,
        read(url).catch(() => null),
      );
    revokeObjectURL(url);
  };
})();
