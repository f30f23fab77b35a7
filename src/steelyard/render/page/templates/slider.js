// Every report in a notebook brings this script, so a slider is taken over only once.
for (const slider of document.querySelectorAll(".steelyard .sy-slider:not(.sy-live)")) {
  const written = (value, digits) => (Number.isNaN(value) ? "–" : value.toLocaleString("en-US", digits));
  const amount = (value) =>
    written(value, value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
  // A share is never rounded to 0 or 1 unless it is that.
  const share = (value) => {
    const decimals = [3, 4, 5, 6].find((count) => value % 1 === 0 || value.toFixed(count) % 1) ?? 7;
    return written(value, { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  };
  const figures = (stop, flagsAll, [negative, positive, negativeInPrecision, positiveInPrecision]) => {
    const [[, tp, fp, cost = NaN], [, positives, negatives]] = [stop.map(Number), flagsAll.map(Number)];
    const [fn, tn, rows] = [positives - tp, negatives - fp, positives + negatives];
    const flagged = tp * positive + fp * negative;
    return {
      tp: amount(tp), fp: amount(fp), fn: amount(fn), tn: amount(tn), flagged: amount(tp + fp),
      flagged_share: share(flagged / (positives * positive + negatives * negative)),
      recall: share(tp / positives),
      precision: share((tp * positiveInPrecision) / (tp * positiveInPrecision + fp * negativeInPrecision)),
      specificity: share(tn / negatives),
      f1: share((2 * tp * positive) / (flagged + positives * positive)),
      accuracy: share((tp * positive + tn * negative) / (positives * positive + negatives * negative)),
      cost: cost / rows < 1000 ? written(cost / rows, { maximumSignificantDigits: 4 }) : amount(cost / rows),
      total_cost: amount(cost),
    };
  };

  const slides = [...slider.querySelectorAll(".sy-slide")];
  for (const slide of slides) {
    const stops = slide.dataset.stops.split(";").map((stop) => stop.split(" "));
    const thresholds = stops.map((stop) => Number(stop[0].replace("inf", "Infinity")));
    const scales = slide.dataset.scales.split(" ").map(Number);
    const atOrBelow = "atOrBelow" in slide.dataset;
    const places = [...slide.querySelectorAll("[data-field]")];
    const reported = Object.fromEntries(places.map((place) => [place.dataset.field, place.textContent]));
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
      const texts = at === start ? reported : figures(stops[at], stops.at(atOrBelow ? -1 : 0), scales);
      shown = threshold;
      for (const place of places) place.textContent = { ...texts, threshold }[place.dataset.field];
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
      const [stricter, looser] = atOrBelow ? [below, above] : [above, below];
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
