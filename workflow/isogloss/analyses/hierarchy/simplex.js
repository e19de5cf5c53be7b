function simplex(controls, views) {
  const width = 700, height = 520;
  const view = views[controls.choose("simplex", "Family", views.map((each, place) => [place, each.title]))];
  let turn = 0.6, tilt = 0.35, placed = [];
  const [canvas, pen] = pointable(width, height, view.title, (x, y, scale) => {
    const gap = (point) => Math.hypot(point.x - x, point.y - y);
    const near = placed.filter((point) => point.word && gap(point) < 14 * scale).sort((a, b) => gap(a) - gap(b))[0];
    return near && `${near.word}\n${view.languages[near.code][0]}`;
  });

  function draw() {
    const own = view.points.filter(([kind]) => kind === "vertex");
    const centre = [3, 4, 5].map((axis) => own.reduce((sum, point) => sum + point[axis], 0) / own.length / 2);
    const moved = view.points.map((point) => centre.map((middle, axis) => point[3 + axis] - middle));
    const radii = moved.map((point) => Math.hypot(...point)).sort((a, b) => a - b);
    const corners = moved.filter((_, index) => view.points[index][0] === "vertex").map((point) => Math.hypot(...point));
    const scale = (0.45 * height) / Math.max(radii[Math.floor(0.98 * radii.length)], ...corners);
    placed = moved.map(([x, y, z], index) => {
      const [kind, code, word] = view.points[index], depth = x * Math.sin(turn) + y * Math.cos(turn);
      const right = x * Math.cos(turn) - y * Math.sin(turn), up = z * Math.cos(tilt) + depth * Math.sin(tilt);
      return { kind, code, word, x: width / 2 + scale * right, y: height / 2 - scale * up };
    });
    const vertices = placed.filter((point) => point.kind === "vertex");
    pen.clearRect(0, 0, width, height);
    for (const { kind, code, x, y } of placed) {
      pen.fillStyle = kind === "random" ? "#c8c8c8" : view.languages[code][1];
      pen.beginPath();
      pen.arc(x, y, { random: 1.5, vertex: 6 }[kind] ?? 2.6, 0, 2 * Math.PI);
      pen.fill();
    }
    Object.assign(pen, { strokeStyle: "#333", lineWidth: 1 });
    pen.beginPath();
    vertices.forEach((from, index) => vertices.slice(index + 1).forEach((to) => {
      pen.moveTo(from.x, from.y);
      pen.lineTo(to.x, to.y);
    }));
    pen.stroke();
    Object.assign(pen, { font: "bold 15px sans-serif", textAlign: "center", lineJoin: "round" });
    Object.assign(pen, { fillStyle: "#111", strokeStyle: "#fff", lineWidth: 4 });
    for (const { code, x, y } of vertices) {
      pen.strokeText(view.languages[code][0], x, y - 11);
      pen.fillText(view.languages[code][0], x, y - 11);
    }
  }

  function rotate(right, down) {
    turn += right / 120;
    tilt += down / 120;
    draw();
  }

  canvas.addEventListener("pointermove", (event) => event.buttons && rotate(event.movementX, event.movementY));
  onArrows(canvas, (right, down) => rotate(12 * right, 12 * down));
  draw();
  const mark = (colour) => Object.assign(element("i"), { style: `background: ${colour}` });
  const key = [...Object.values(view.languages), ["random tokens", "#c8c8c8"]].map(([name, colour]) => element("span", mark(colour), name));
  const help = "Drag it or use the arrow keys to turn it. Point at a dot, or tap it, to read its word.";
  return [
    Object.assign(element("p", help), { className: "on-screen" }),
    element("p", "Large dots are the languages' vertices, and small ones are held-out tokens."),
    classed("choices key", ...key),
    canvas,
  ];
}
