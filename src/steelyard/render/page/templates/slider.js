// Every report in a notebook brings this script, so a slider is taken over only once.
for (const slider of document.querySelectorAll(".steelyard .sy-slider:not(.sy-live)")) {
  const fields = slider.dataset.fields.split(" ");
  const stops = slider.dataset.stops.split(";");
  const input = slider.querySelector("input");
  const show = () => {
    const texts = stops[input.valueAsNumber].split(" ");
    for (const place of slider.querySelectorAll("[data-field]")) {
      place.textContent = texts[fields.indexOf(place.dataset.field)];
    }
    input.setAttribute("aria-valuetext", texts[0]);
  };
  input.addEventListener("input", show);
  slider.querySelector("button").addEventListener("click", () => {
    input.value = input.defaultValue;
    show();
  });
  for (const control of slider.querySelectorAll("[hidden]")) control.hidden = false;
  slider.classList.add("sy-live");
  show();
}
