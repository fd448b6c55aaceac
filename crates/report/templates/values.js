// Shows a mark's value under the pointer, on a tap, or by the arrow keys.
{
  const REACH = 24;
  const tip = document.getElementById("tip");
  let current;

  // A browser shows an SVG title only after a wait, and never on a tap.
  for (const title of all("svg title")) {
    title.parentNode.dataset.tip = title.textContent;
    title.remove();
  }
  const marks = (root) => all("[data-tip]", root).filter((mark) => !mark.closest(".off"));
  const show = (mark) => {
    current?.classList.remove("current");
    current = mark;
    tip.hidden = !mark;
    if (!mark) return;
    mark.classList.add("current");
    if (tip.textContent !== mark.dataset.tip) tip.textContent = mark.dataset.tip;
    const box = mark.getBoundingClientRect();
    const inside = (at, size, room) => `${Math.max(4, Math.min(at, room - size - 4))}px`;
    tip.style.left = "0";
    const [width, height] = [tip.offsetWidth, tip.offsetHeight];
    tip.style.top = inside(box.bottom + height + 16 > innerHeight ? box.top - height - 8 : box.bottom + 8, height, innerHeight);
    tip.style.left = inside((box.left + box.right - width) / 2, width, document.documentElement.clientWidth);
  };

  // The nearest point wins over whatever is drawn on top of it, and a finger need not be exact.
  const pointed = ({ target, clientX, clientY }) => {
    const svg = target.closest?.("svg");
    let [nearest, least] = [target.closest?.("[data-tip]"), REACH];
    for (const mark of svg ? marks(svg) : []) {
      const box = mark.getBoundingClientRect();
      const distance = Math.hypot(box.x + box.width / 2 - clientX, box.y + box.height / 2 - clientY);
      if (Math.max(box.width, box.height) < REACH && distance <= least) [nearest, least] = [mark, distance];
    }
    return nearest;
  };
  document.addEventListener("pointermove", (event) => event.pointerType === "touch" || show(pointed(event)));
  // A click would not do, since a phone moves it toward whatever the browser thinks was meant.
  document.addEventListener("pointerup", (event) => show(pointed(event)));
  document.addEventListener("keydown", (event) => event.key === "Escape" && show());
  document.addEventListener("scroll", () => show(current?.closest(".values:focus-visible") && current), true);

  for (const group of all(".values")) {
    group.addEventListener("focus", () => group.matches(":focus-visible") && show(marks(group)[0]));
    group.addEventListener("blur", () => group.contains(current ?? null) && show());
    group.addEventListener("keydown", (event) => {
      const own = marks(group);
      const at = own.indexOf(current);
      const next = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: own.length - 1 }[event.key];
      if (next === undefined || !own.length || event.altKey) return;
      event.preventDefault();
      const mark = own.at(next % own.length);
      mark.scrollIntoView({ block: "nearest", inline: "nearest" });
      show(mark);
    });
  }
}
