() => {
  // The plots have their own test, since the box of a slanted label says little.
  const report = document.querySelector(".steelyard"), faults = [], pieces = [];
  const walker = document.createTreeWalker(report, NodeFilter.SHOW_TEXT), range = document.createRange();
  while (walker.nextNode()) {
    const node = walker.currentNode, parent = node.parentElement, text = node.data.trim();
    if (!text || parent.closest("svg") || !parent.checkVisibility()) continue;
    range.selectNodeContents(node);
    const boxes = [...range.getClientRects()].filter((box) => box.width > 1);
    const frame = (parent.closest("td, th") ?? report).getBoundingClientRect();
    if (boxes.some((box) => box.left < frame.left - 1 || box.right > frame.right + 1)) faults.push(`cut off: ${text}`);
    if (/^[-\d,.%]+$/.test(text) && !parent.closest("th") && new Set(boxes.map((box) => box.top)).size > 1) {
      faults.push(`broken: ${text}`);
    }
    // A font's box is taller than its letters, so only the middle half counts.
    for (const { left, right, top, height } of boxes) {
      pieces.push({ text, left, right, top: top + height / 4, bottom: top + (3 * height) / 4 });
    }
  }
  for (const scroller of report.querySelectorAll(".sy-scroll")) {
    const isSaid = scroller.parentElement.querySelector(".sy-sideways")?.checkVisibility();
    if (scroller.scrollWidth > scroller.clientWidth + 1 && !isSaid) faults.push(`cut off: ${scroller.firstElementChild.ariaLabel}`);
  }
  pieces.sort((one, other) => one.top - other.top);
  pieces.forEach((one, at) => {
    for (let other; (other = pieces[++at]) && other.top < one.bottom; ) {
      if (Math.min(one.right, other.right) - Math.max(one.left, other.left) > 1) {
        faults.push(`overlapping: ${one.text} and ${other.text}`);
      }
    }
  });
  return faults;
}
