// A plot names its point that is nearest to the pointer. A finger's point stays until a touch elsewhere.
for (const figure of document.querySelectorAll(".steelyard figure[data-points]:not(.sy-live)")) {
  figure.classList.add("sy-live");
  const svg = figure.querySelector(":scope > svg");
  const points = JSON.parse(figure.dataset.points).flatMap(([name, titles, rows]) =>
    rows.flatMap(([x, ys, ...texts]) => ys.map((y) => ({ x, y, name, titles, texts }))),
  );
  const ring = document.createElementNS(svg.namespaceURI, "circle");
  ring.setAttribute("class", "sy-ring");
  ring.setAttribute("r", 5);
  const readout = Object.assign(document.createElement("div"), { className: "sy-readout" });
  const element = (tag, ...children) => {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  };

  const show = (event) => {
    const box = svg.getBoundingClientRect();
    const scale = box.width / svg.viewBox.baseVal.width;
    const [x, y] = [(event.clientX - box.left) / scale, (event.clientY - box.top) / scale];
    const distance = (point) => Math.hypot(point.x - x, point.y - y);
    const point = points.reduce((nearest, next) => (distance(next) < distance(nearest) ? next : nearest));
    ring.setAttribute("cx", point.x);
    ring.setAttribute("cy", point.y);
    readout.replaceChildren(
      element("b", point.name),
      ...point.titles.map((title, at) => element("p", `${title} `, element("b", point.texts[at]))),
    );
    svg.append(ring);
    figure.append(readout);
    // It goes above the point, clear of a finger, unless that is off the screen.
    const above = point.y * scale - readout.offsetHeight - 14;
    const top = box.top + above < 0 ? point.y * scale + 14 : above;
    const left = Math.min(point.x * scale - readout.offsetWidth / 2, box.width - readout.offsetWidth);
    readout.style.top = `${box.top - figure.getBoundingClientRect().top + top}px`;
    readout.style.left = `${Math.max(left, 0)}px`;
  };
  const hide = () => {
    ring.remove();
    readout.remove();
  };
  svg.addEventListener("pointerdown", show);
  svg.addEventListener("pointermove", show);
  svg.addEventListener("pointercancel", hide);
  svg.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
  figure.closest(".steelyard").addEventListener("pointerdown", hide, { capture: true });
}
