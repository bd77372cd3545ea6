// Saves one plot as a file that stands alone: on white, with the legend that the page hides.
function save(chart) {
  const svg = chart.querySelector("svg").cloneNode(true);
  for (const side of ["width", "height"]) svg.setAttribute(side, svg.getAttribute(side) / 2);
  svg.insertAdjacentHTML("afterbegin", '<style></style><rect width="100%" height="100%" fill="white"/>');
  svg.firstChild.textContent = document.getElementById("plots").textContent;

  const text = new XMLSerializer().serializeToString(svg);
  const words = chart.getAttribute("aria-label").normalize("NFKC").match(/[\p{L}\d]+/gu);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  link.download = words.join("-").toLowerCase() + ".svg";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

for (const button of document.querySelectorAll("button.save")) {
  button.hidden = false;
  button.addEventListener("click", () => save(button.parentElement));
}
