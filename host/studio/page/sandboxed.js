// A frame that is sandboxed without allow-same-origin has no origin, so the server refuses it the page's modules.
// This classic script still runs there, and shows the way out.
if (window.origin === "null") {
  const language = new URLSearchParams(location.search).get("lang") ?? navigator.language;
  document.documentElement.lang = language.startsWith("zh") ? "zh-CN" : "en";
  document.documentElement.classList.add("sandboxed");
  const tab = new URL(location.href);
  tab.searchParams.delete("embedded");
  document.querySelector("#sandboxed a")?.setAttribute("href", tab.href);
  document.addEventListener("copy", (event) => {
    event.clipboardData?.setData("text/plain", tab.href);
    event.preventDefault();
    document.querySelector("#sandboxed [role=status]")?.removeAttribute("hidden");
  });
  document.querySelector("#sandboxed button")?.addEventListener("click", () => document.execCommand("copy"));
}
