// Every report in a notebook brings this script, so a slider is taken over only once.
for (const slider of document.querySelectorAll(".steelyard .sy-slider:not(.sy-live)")) {
  const slides = [...slider.querySelectorAll(".sy-slide")];
  for (const slide of slides) {
    const fields = slide.dataset.fields.split(" ");
    let last = [];
    const stops = slide.dataset.stops
      .split(";")
      .map((stop) => (last = stop.split(" ").map((text, at) => text || last[at])));
    const thresholds = stops.map((stop) => Number(stop[0].replace("inf", "Infinity")));
    const [typed, track] = slide.querySelectorAll("input");
    const status = slide.querySelector(".sy-status");
    const start = Number(track.defaultValue);
    let shown = stops[start][0];

    const tell = (what) => {
      const sentence = status.dataset[what].replace("{}", shown);
      if (status.textContent !== sentence) status.textContent = sentence;
      status.classList.toggle("sy-inexact", what === "nearest" || what === "invalid");
    };
    const show = (at, threshold = stops[at][0]) => {
      const texts = [(shown = threshold), ...stops[at].slice(1)];
      for (const place of slide.querySelectorAll("[data-field]")) {
        place.textContent = texts[fields.indexOf(place.dataset.field)];
      }
      track.value = at;
      track.setAttribute("aria-valuetext", threshold);
      tell(Number(threshold) === thresholds[start] ? "start" : "moved");
    };
    const move = (at) => {
      show(Math.min(Math.max(at, track.min), track.max));
      typed.value = shown;
    };
    const find = () => {
      const text = typed.value.normalize("NFKC").trim().replace("。", ".").replace("−", "-");
      const wanted = text ? Number(text) : NaN;
      if (!Number.isFinite(wanted)) return tell("invalid");
      const above = thresholds.findIndex((threshold) => threshold >= wanted);
      const below = thresholds.findLastIndex((threshold) => threshold <= wanted);
      const [stricter, looser] = "atOrBelow" in slide.dataset ? [below, above] : [above, below];
      // The stricter stop flags the same rows, unless a score that the page lacks lies between the two.
      const alike = looser < 0 || stops[looser].every((text, at) => !at || text === stops[stricter][at]);
      if (alike || "complete" in slide.dataset) return show(stricter, String(wanted));
      show(wanted - thresholds[below] <= thresholds[above] - wanted ? below : above);
      tell("nearest");
    };

    track.addEventListener("input", () => move(track.valueAsNumber));
    typed.addEventListener("input", find);
    slide.querySelector("[data-reset]").addEventListener("click", () => move(start));
    for (const button of slide.querySelectorAll("[data-step]")) {
      button.addEventListener("click", () => move(track.valueAsNumber + Number(button.dataset.step)));
    }
    move(start);
  }

  const buttons = slider.querySelectorAll(".sy-chooser button");
  const choose = (chosen) =>
    buttons.forEach((button, at) => {
      button.setAttribute("aria-pressed", at === chosen);
      slides[at].classList.toggle("sy-unchosen", at !== chosen);
    });
  buttons.forEach((button, at) => button.addEventListener("click", () => choose(at)));
  choose(0);
  for (const control of slider.querySelectorAll("[hidden]")) control.hidden = false;
  slider.classList.add("sy-live");
}
