// Plays a classifier's decisions through its training.
const player = document.getElementById("player");
if (player) {
  const [button, slider, output, select] = all(".controls > *", player);
  const films = all("figure", player);
  const step = (frame) => Number(frame.dataset.step);
  // The step that the reader chose outlives a change of setting, even to one that logged other steps.
  let [chosen, frames, steps, timer] = [Infinity];
  const show = () => {
    const now = steps[slider.value];
    output.textContent = slider.ariaValueText = `step ${now}`;
    // Each panel shows its last frame up to now, or else its first.
    for (const panel of new Set(frames.map((frame) => frame.parentNode))) {
      const own = all("[data-step]", panel);
      const current = own.findLast((frame) => step(frame) <= now) ?? own[0];
      for (const frame of own) frame.classList.toggle("unplayed", frame !== current);
    }
  };
  const choose = () => {
    chosen = steps[slider.value];
    show();
  };
  const stop = () => {
    timer = clearInterval(timer);
    button.textContent = "Play";
  };
  const load = () => {
    films.forEach((film, index) => (film.hidden = index !== select.selectedIndex));
    frames = all("[data-step]", films[select.selectedIndex]);
    steps = [...new Set(frames.map(step))].sort((a, b) => a - b);
    slider.max = steps.length - 1;
    slider.value = Math.max(0, steps.findLastIndex((it) => it <= chosen));
    show();
  };
  button.addEventListener("click", () => {
    if (timer) return stop();
    if (slider.value === slider.max) slider.value = 0;
    choose();
    button.textContent = "Pause";
    timer = setInterval(() => {
      slider.stepUp();
      choose();
      if (slider.value === slider.max) stop();
    }, 250);
  });
  slider.addEventListener("input", choose);
  select.addEventListener("change", load);
  load();
}
