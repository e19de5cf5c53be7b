function heatmap(holder, { labels, colours, metrics }) {
  const cell = Math.max(8, Math.min(28, Math.floor(560 / labels.length))), margin = 160;
  const side = margin + cell * labels.length;
  let [, values] = metrics[0];
  const [canvas, pen] = pointable(side, side, (x, y) => {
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
  const choice = chooser("Metric", metrics.map(([title]) => title), (index) => { [, values] = metrics[index]; draw(); });
  holder.append(choice, " Green is positive, purple negative.", Object.assign(element("div", canvas), { className: "scroll" }));
  draw();
}
