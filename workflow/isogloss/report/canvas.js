const tip = document.getElementById("tip");
let tipOwner;

// A tip stays after a tap, until the next one elsewhere.
document.addEventListener("pointerdown", (event) => { if (event.target.tagName !== "CANVAS") tip.hidden = true; });

// A canvas whose `describe(x, y, scale)` gives the text to show under the mouse or a finger.
function pointable(width, height, label, describe) {
  const canvas = Object.assign(element("canvas"), { width: 2 * width, height: 2 * height, tabIndex: 0, role: "img", ariaLabel: label });
  const pen = canvas.getContext("2d");
  pen.scale(2, 2);
  const point = ({ clientX, clientY }) => {
    const box = canvas.getBoundingClientRect(), scale = width / box.width;
    tip.textContent = describe((clientX - box.left) * scale, (clientY - box.top) * scale, scale) ?? "";
    [tip.hidden, tipOwner] = [!tip.textContent, canvas];
    tip.style.left = 0; // or its last place would limit its width
    tip.style.left = `${Math.max(0, Math.min(clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${scrollY + clientY - tip.offsetHeight - 12}px`;
  };
  for (const name of ["pointermove", "pointerdown"]) canvas.addEventListener(name, point);
  canvas.addEventListener("pointerleave", (event) => { if (event.pointerType === "mouse") tip.hidden = true; });
  for (const name of ["pointercancel", "focusout"]) canvas.addEventListener(name, () => (tip.hidden ||= tipOwner === canvas));
  return [canvas, pen, point];
}

function onArrows(target, move) {
  target.onkeydown = (event) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (step && !event.altKey) {
      event.preventDefault();
      move(...step);
    }
  };
}

// A square matrix of cosines, with a menu of `matrices`, which are [title, rows]. A missing value is null.
function cosineMatrix(controls, key, { labels, colours, matrices }) {
  const cell = Math.max(8, Math.min(28, Math.floor(560 / labels.length))), margin = 160;
  const side = margin + cell * labels.length;
  const [, values] = matrices[controls.subject(key, "Show", matrices.map(([title], place) => [place, title]))];
  const [canvas, pen, point] = pointable(side, side, "A matrix of cosines", (x, y) => {
    const row = Math.floor((y - margin) / cell), column = Math.floor((x - margin) / cell), value = values[row]?.[column];
    if (value !== undefined) return `${labels[row]}\n${labels[column]}\ncosine ${fixed(value ?? "", 3)}`;
  });
  values.forEach((cells, row) => cells.forEach((value, column) => {
    pen.fillStyle = value === null ? "#c4c4c4" : shade(value);
    pen.fillRect(margin + cell * column, margin + cell * row, cell, cell);
  }));
  Object.assign(pen, { font: `${Math.min(12, cell)}px sans-serif`, textBaseline: "middle" });
  labels.forEach((label, index) => {
    const at = margin + cell * (index + 0.5);
    Object.assign(pen, { fillStyle: colours[index], textAlign: "right" });
    pen.fillText(label, margin - 4, at, margin - 6);
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.textAlign = "left";
    pen.fillText(label, 4 - margin, at, margin - 6);
    pen.restore();
  });
  canvas.style.width = `${side}px`;
  let at = [0, 0];
  onArrows(canvas, (...step) => {
    at = at.map((place, axis) => Math.max(0, Math.min(labels.length - 1, place + step[axis])));
    const box = canvas.getBoundingClientRect();
    point({ clientX: box.left + margin + cell * (at[0] + 0.5), clientY: box.top + margin + cell * (at[1] + 0.5) });
  });
  const help = Object.assign(element("span", "Point at a square, tap it, or use the arrow keys to read its value. "), { className: "on-screen" });
  return [element("p", help, "Green is positive and purple negative, and the darkest shades are 1 and −1."), classed("scroll", canvas)];
}
