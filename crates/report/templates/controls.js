// Hiding methods, saving figures, the contents, and printing.
{
  const PIXELS_PER_UNIT = 300 / 25.4 / 4;
  const PRINTED_WIDTH = 680;

  const boxes = all("#methods input");
  for (const box of boxes) {
    box.addEventListener("change", () => {
      for (const mark of all(`[data-method="${box.value}"]`)) mark.classList.toggle("off", !box.checked);
      document.body.classList.toggle("filtered", boxes.some((it) => !it.checked));
    });
  }

  const asSvg = (svg) => {
    const copy = svg.cloneNode(true);
    copy.querySelector("style").textContent = document.getElementById("font").textContent;
    return new XMLSerializer().serializeToString(copy);
  };
  const asPng = async (svg) => {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(asSvg(svg))}`;
    await image.decode();
    const [canvas, { width, height }] = [document.createElement("canvas"), svg.viewBox.baseVal];
    [canvas.width, canvas.height] = [width * PIXELS_PER_UNIT, height * PIXELS_PER_UNIT];
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return new Promise((resolve) => canvas.toBlob(resolve));
  };
  for (const link of all(".sheet a[download$=svg], .sheet a[download$=png]")) {
    link.addEventListener("click", async (event) => {
      event.preventDefault();
      const svg = link.closest(".sheet").querySelector("svg");
      const file = link.download.endsWith("png") ? await asPng(svg) : new Blob([asSvg(svg)], { type: "image/svg+xml" });
      Object.assign(document.createElement("a"), { download: link.download, href: URL.createObjectURL(file) }).click();
    });
  }

  for (const link of all("nav a")) {
    link.addEventListener("click", () => document.querySelector(`details[id="${link.hash.slice(1)}"]`)?.setAttribute("open", ""));
  }

  // Paper can neither unfold a table nor scroll one.
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = all("details:not([open])");
    for (const details of folded) details.open = true;
    for (const table of all("table")) {
      table.style.width = "min-content";
      table.style.setProperty("--zoom", Math.min(1, PRINTED_WIDTH / table.offsetWidth));
      table.style.width = "";
    }
  });
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
}
