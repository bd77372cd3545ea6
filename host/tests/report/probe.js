// Runs before the page's own script, presses every button, and leaves what it saw as the body.
const seen = { faults: [], saved: [] };
addEventListener("error", (event) => seen.faults.push(event.message ?? "a load failed"), true);
addEventListener("securitypolicyviolation", (event) => seen.faults.push(event.blockedURI));
window.alert = console.error = (message) => seen.faults.push(String(message));

let lastFile;
window.Blob = class extends Blob {
  constructor(parts, options) {
    super(parts, options);
    lastFile = parts.join("");
  }
};
HTMLAnchorElement.prototype.click = function () {
  const file = new DOMParser().parseFromString(lastFile, "image/svg+xml");
  const isSvg = file.documentElement instanceof SVGSVGElement && !file.querySelector("parsererror");
  seen.saved.push({ name: this.download, isSvg, words: file.documentElement.textContent });
};

addEventListener("load", () => {
  seen.faults.push(...performance.getEntriesByType("resource").map((entry) => entry.name));
  seen.faults.push(...[...document.querySelectorAll("[src]")].map((node) => node.outerHTML));
  seen.title = document.title;
  seen.origin = document.querySelector(".origin").textContent;
  seen.charts = document.querySelectorAll(".chart svg").length;
  document.querySelectorAll("button.save:not([hidden])").forEach((button) => button.click());

  const escape = (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0");
  document.body.textContent = JSON.stringify(seen).replace(/[<>&]/g, escape);
});
