// Notices when a script changes what is drawn in a way that the page's elements do not show. A classic script, as it
// must come first.
(() => {
  const prelude = window.__motionbox;

  /**
   * @param {any} owner
   * @param {string[]} names Methods or getters, unless `only` asks for the setters among them.
   * @param {(self: any, args: any[]) => void} note
   * @param {"set"} [only]
   */
  function watch(owner, names, note, only) {
    for (const name of names) {
      const found = owner && Object.getOwnPropertyDescriptor(owner, name);
      const part = only ?? (found?.get ? "get" : "value");
      /** @type {ProxyHandler<any>} */
      const handler = { apply: (real, self, args) => (note(self, args), Reflect.apply(real, self, args)) };
      if (found?.[part]) Object.defineProperty(owner, name, { ...found, [part]: new Proxy(found[part], handler) });
    }
  }

  const doubt = () => void (prelude.isOpaque = true);
  watch(Element.prototype, ["attachShadow", "setHTMLUnsafe", "startViewTransition"], doubt);
  watch(Document.prototype, ["startViewTransition"], doubt);
  watch(Document, ["parseHTMLUnsafe"], doubt);
  watch(CustomElementRegistry.prototype, ["define"], doubt);
  watch(Object.getPrototypeOf(document.fonts), ["add", "delete", "clear"], doubt);
  watch(CSS, ["registerProperty", "paintWorklet", "highlights"], doubt);
  // These call back as the browser paints, which a replay does not.
  for (const observer of [ResizeObserver, IntersectionObserver]) watch(observer.prototype, ["observe"], doubt);

  const edits = ["cssRules", "rules", "insertRule", "deleteRule", "addRule", "removeRule", "replace", "replaceSync"];
  watch(CSSStyleSheet.prototype, edits, (sheet) => prelude.openedSheets.add(sheet));

  const restyle = () => void (prelude.isRestyled = true);
  watch(KeyframeEffect.prototype, ["setKeyframes"], restyle);
  watch(StylePropertyMap.prototype, ["set", "append", "delete", "clear"], restyle);
  for (const { prototype } of [SVGAnimatedString, SVGLength, SVGMatrix, SVGTransform, SVGTransformList]) {
    const changers = /^(set|newValue|convert|clear|initialize|(insert|replace|remove|append)Item)/;
    const names = Object.getOwnPropertyNames(prototype);
    watch(
      prototype,
      names.filter((name) => changers.test(name)),
      restyle,
    );
    watch(prototype, names, restyle, "set");
  }
})();
