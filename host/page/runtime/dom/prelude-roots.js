// Keeps track of the film's documents and shadow roots, and of what it listens for. A classic script, as it must come
// first.
(() => {
  const prelude = window.__motionbox;
  const clock = window.__motionboxClock;
  const { wrap } = clock;

  /** @type {Set<Root>} */
  const roots = new Set();
  /** @type {((root: Root) => void)[]} */
  const rootVisitors = [];
  /** @type {Map<string, (element: Element) => void>} */
  const elementVisitors = new Map();
  /** Whether markup may have made shadow roots, which only a walk over all elements finds. */
  let hasDeclared = prelude.setup.hasShadows;

  /** @param {Root} root */
  function scan(root) {
    for (const element of root.querySelectorAll([...elementVisitors.keys()].join())) {
      for (const [selector, visit] of elementVisitors) if (element.matches(selector)) visit(element);
    }
    if (!hasDeclared && root === document) return;
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) prelude.addRoot(shadowRoot);
  }

  /** @param {MutationRecord[]} records */
  function note(records) {
    const changed = new Set();
    for (const { target, attributeName, addedNodes } of records) {
      const matters = attributeName
        ? target.nodeName === "IFRAME"
        : Array.prototype.some.call(addedNodes, (node) => node.nodeType === Node.ELEMENT_NODE);
      if (matters) changed.add(target.getRootNode());
    }
    for (const root of changed) if (roots.has(root)) scan(root);
  }
  const observer = new MutationObserver(note);

  /** Listening twice with one function does nothing. @param {Event} event */
  const rescan = ({ currentTarget }) => scan(/** @type {Document} */ (currentTarget));

  /** @param {Root} root */
  function listen(root) {
    // The parser gives an element its shadow root without a mutation.
    root.addEventListener("readystatechange", rescan);
    for (const visit of rootVisitors) visit(root);
  }

  prelude.addRoot = (root) => {
    if (roots.has(root)) return;
    roots.add(root);
    observer.observe(root, { childList: true, subtree: true, attributeFilter: ["src", "srcdoc"] });
    listen(root);
    scan(root);
  };
  prelude.roots = () => {
    note(observer.takeRecords());
    if (hasDeclared && document.readyState === "loading") scan(document);
    for (const root of roots) if (!(root.ownerDocument ?? root).defaultView && !root.ownerDocument) roots.delete(root);
    return [...roots].filter((root) => root.isConnected && (root.ownerDocument ?? root).defaultView);
  };
  prelude.eachRoot = (visit) => (rootVisitors.push(visit), roots.forEach((root) => visit(root)));
  prelude.eachElement = (selector, visit) => void elementVisitors.set(selector, visit);
  prelude.heard = new Set();
  // Nothing could reach the animations in a closed one.
  prelude.openShadows = (html) => html.replace(/(<template\s[^>]*shadowrootmode\s*=\s*["']?)closed/gi, "$1open");
  const { addEventListener } = EventTarget.prototype;
  prelude.listen = (target, type, listener) => addEventListener.call(target, type, listener, true);

  clock.eachView((view) => {
    wrap(view.Element.prototype, "attachShadow", "value", (_, args, real) => {
      const root = real(...args);
      prelude.addRoot(root);
      return root;
    });
    /** @type {Parameters<Clock["wrap"]>[3]} */
    const declare = (_, [html, ...rest], real) => {
      hasDeclared = true;
      return real(typeof html === "string" ? prelude.openShadows(html) : html, ...rest);
    };
    for (const { prototype } of [view.Element, view.ShadowRoot]) wrap(prototype, "setHTMLUnsafe", "value", declare);
    wrap(view.Document, "parseHTMLUnsafe", "value", declare);
    for (const name of ["open", "write", "writeln"]) {
      wrap(view.Document.prototype, name, "value", (page, args, real) => {
        const result = real(...args);
        if (roots.has(page)) listen(page);
        return result;
      });
    }

    wrap(view.EventTarget.prototype, "addEventListener", "value", (_, args, real) => {
      prelude.heard.add(args[0]);
      return real(...args);
    });
    const handlers = Object.keys(view.HTMLElement.prototype).filter((name) => /^on(animation|transition)/.test(name));
    for (const owner of [view.HTMLElement.prototype, view.SVGElement.prototype, view.Document.prototype, view]) {
      for (const name of handlers)
        wrap(owner, name, "set", (_, args, real) => (prelude.heard.add(name.slice(2)), real(...args)));
    }
  });

  /**
   * A sub-composition's markup is parsed apart from the page, where it declares no shadow root.
   * @param {HTMLTemplateElement} template
   */
  function attach(template) {
    const host = template.parentElement;
    if (!host || host.shadowRoot) return;
    const root = host.attachShadow({ mode: "open" });
    root.append(template.content);
    template.remove();
    for (const inner of root.querySelectorAll("template[shadowrootmode]"))
      attach(/** @type {HTMLTemplateElement} */ (inner));
  }
  prelude.eachElement("template[shadowrootmode]", (template) => {
    if (prelude.setup.entry !== (prelude.places.get(template)?.file ?? prelude.setup.entry)) attach(template);
  });
  prelude.addRoot(document);
})();
