// A view transition takes its pictures, and ends, as the browser paints. Here the film waits for the first, and ends
// it by film time. A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  const clock = window.__motionboxClock;

  /** @type {Map<ViewTransition, { scope: Element, isReady: boolean }>} */
  const running = new Map();

  /** @param {Element} scope */
  const isMoving = (scope) =>
    [...prelude.tracks].some(
      (track) =>
        track.target === scope && track.pseudo?.startsWith("::view-transition") && track.state() !== "finished",
    );

  async function tell() {
    let hasTold = false;
    for (const [transition, state] of [...running]) {
      if (state.isReady && (isMoving(state.scope) || !clock.hasStarted())) continue;
      if (state.isReady) {
        running.delete(transition);
        transition.skipTransition();
      }
      const step = state.isReady ? transition.finished : transition.ready.then(prelude.capture);
      state.isReady = hasTold = true;
      await clock.wait(
        step.catch(() => {}),
        () => prelude.pendingFetches > 0,
      );
      await clock.turn();
      // The clock stops at the end of an animation that is waited for.
      for (const track of prelude.tracks) if (track.pseudo?.startsWith("::view-transition")) track.finished();
    }
    return hasTold;
  }

  clock.follow({ tell: () => (running.size > 0 ? tell() : undefined) });
  clock.eachView((view) => {
    for (const { prototype } of [view.Document, view.Element]) {
      clock.wrap(prototype, "startViewTransition", "value", (owner, args, real) => {
        const transition = real(...args);
        running.set(transition, { scope: owner.documentElement ?? owner, isReady: false });
        return transition;
      });
    }
  });
})();
