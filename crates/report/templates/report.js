// Values on hover, methods that can be hidden, and the player of decision fields.
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// A browser shows an SVG title only after a wait.
for (const title of all("svg title")) {
  title.parentNode.dataset.tip = title.textContent;
  title.remove();
}
const tip = document.getElementById("tip");
document.addEventListener("pointermove", (event) => {
  const text = event.target.closest?.("[data-tip]")?.dataset.tip;
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const beside = (at, size, room) => `${Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14)}px`;
  tip.style.left = "0";
  tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
  tip.style.left = beside(event.clientX, tip.offsetWidth, innerWidth);
});
document.addEventListener("scroll", () => (tip.hidden = true));

for (const box of all("nav input")) {
  box.addEventListener("change", () => {
    for (const mark of all(`[data-method="${box.value}"]`)) mark.classList.toggle("off", !box.checked);
  });
}

const player = document.getElementById("player");
if (player) {
  const [button, slider, output, select] = all(".controls > *", player);
  const films = all("figure", player);
  const step = (frame) => Number(frame.dataset.step);
  let frames, steps, timer;
  const show = () => {
    const now = steps[slider.value];
    output.textContent = `step ${now}`;
    // Each panel shows its last frame up to now, or else its first.
    for (const panel of new Set(frames.map((frame) => frame.parentNode))) {
      const own = all("[data-step]", panel);
      const current = own.findLast((frame) => step(frame) <= now) ?? own[0];
      for (const frame of own) frame.classList.toggle("unplayed", frame !== current);
    }
  };
  const stop = () => {
    timer = clearInterval(timer);
    button.textContent = "Play";
  };
  const load = () => {
    stop();
    films.forEach((film, index) => (film.hidden = index !== select.selectedIndex));
    frames = all("[data-step]", films[select.selectedIndex]);
    steps = [...new Set(frames.map(step))].sort((a, b) => a - b);
    slider.max = steps.length - 1;
    slider.value = slider.max;
    show();
  };
  button.addEventListener("click", () => {
    if (timer) return stop();
    if (slider.value === slider.max) slider.value = 0;
    show();
    button.textContent = "Pause";
    timer = setInterval(() => {
      slider.stepUp();
      show();
      if (slider.value === slider.max) stop();
    }, 250);
  });
  slider.addEventListener("input", show);
  select.addEventListener("change", load);
  load();
}
