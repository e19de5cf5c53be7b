function heatmap(controls, { labels, colours, metrics }) {
  const cell = Math.max(8, Math.min(28, Math.floor(560 / labels.length))), margin = 160;
  const side = margin + cell * labels.length;
  const [, values] = metrics[controls.choose("metric", "Measured as", metrics.map(([title], place) => [place, title]))];
  const [canvas, pen, point] = pointable(side, side, "Cosines between concepts", (x, y) => {
    const row = Math.floor((y - margin) / cell), column = Math.floor((x - margin) / cell), value = values[row]?.[column];
    if (value !== undefined) return `${labels[row]}\n${labels[column]}\n${value?.toFixed(3) ?? "too few pairs"}`;
  });

  function draw() {
    values.forEach((cells, row) => cells.forEach((value, column) => {
      pen.fillStyle = value === null ? "#c4c4c4" : `hsl(${value < 0 ? 275 : 140} 45% ${100 - 75 * Math.abs(value)}%)`;
      pen.fillRect(margin + cell * column, margin + cell * row, cell, cell);
    }));
  }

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
  draw();
  return [element("p", "Point at a square, or use the arrow keys. Green is positive and purple negative."), classed("scroll", canvas)];
}
