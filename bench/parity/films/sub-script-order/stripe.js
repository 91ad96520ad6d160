// A local script in the head, whose function the later scripts call.
globalThis.stripe = (color) => {
  const { document } = globalThis;
  document.getElementById("log").appendChild(document.createElement("div")).style.background = color;
};
