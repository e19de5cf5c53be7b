"use strict";
// Every word reaches the page as a text node or through fillText, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const tip = document.getElementById("tip");

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function chooser(label, titles, changed, selected = 0) {
  const select = element("select", ...titles.map((title) => element("option", title)));
  select.setAttribute("aria-label", label);
  select.selectedIndex = selected;
  select.onchange = () => changed(select.selectedIndex);
  return select;
}

// A canvas whose `describe(x, y)` gives the text to show under the pointer.
function pointable(width, height, describe) {
  const canvas = Object.assign(element("canvas"), { width: 2 * width, height: 2 * height });
  const pen = canvas.getContext("2d");
  pen.scale(2, 2);
  const point = (event) => {
    const box = canvas.getBoundingClientRect(), scale = width / box.width;
    tip.textContent = describe((event.clientX - box.left) * scale, (event.clientY - box.top) * scale) ?? "";
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${event.clientY - tip.offsetHeight - 8}px`;
  };
  canvas.addEventListener("pointermove", point);
  canvas.addEventListener("pointerdown", point);
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));
  return [canvas, pen];
}

function simplex(holder, views) {
  const width = 700, height = 520;
  let view = views[0], turn = 0.6, tilt = 0.35, placed = [];
  const [canvas, pen] = pointable(width, height, (x, y) => {
    const gap = (point) => Math.hypot(point.x - x, point.y - y);
    const near = placed.filter((point) => point.word && gap(point) < 10).sort((a, b) => gap(a) - gap(b))[0];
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

  canvas.tabIndex = 0;
  canvas.addEventListener("pointermove", (event) => event.buttons && rotate(event.movementX, event.movementY));
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: [-12, 0], ArrowRight: [12, 0], ArrowUp: [0, -12], ArrowDown: [0, 12] }[event.key];
    if (step) {
      event.preventDefault();
      rotate(...step);
    }
  };
  holder.append(chooser("Family", views.map((each) => each.title), (index) => { view = views[index]; draw(); }), canvas);
  draw();
}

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

function texts(holder, pushes) {
  const frame = Object.assign(element("div"), { className: "scroll" });

  function show({ prompts, settings }) {
    const rows = prompts.map((prompt) => element("tr", Object.assign(element("td", prompt), { dir: "auto" })));
    const head = element("tr", element("th", "Prompt"));
    for (const method of new Set(settings.map((setting) => setting.method))) {
      const own = settings.filter((setting) => setting.method === method);
      const cells = rows.map((row) => row.appendChild(Object.assign(element("td"), { dir: "auto" })));
      const fill = (index) => own[index].texts.forEach(([text, outcome], row) => {
        cells[row].replaceChildren(text, element("small", outcome.replace("_", " ")));
        cells[row].dataset.outcome = outcome;
      });
      const best = Math.max(0, own.findIndex((setting) => setting.best));
      const titles = own.map((setting) => setting.title + (setting.best ? " (best)" : ""));
      head.append(element("th", own.length > 1 ? chooser("Setting", titles, fill, best) : own[0].title));
      fill(best);
    }
    frame.replaceChildren(element("table", head, ...rows));
  }

  holder.append(chooser("Push", pushes.map((push) => push.title), (index) => show(pushes[index])), frame);
  show(pushes[0]);
}

for (const holder of document.querySelectorAll("[data-widget]")) {
  const name = holder.dataset.widget;
  ({ simplex, heatmap, texts })[name](holder, data[holder.parentElement.dataset.model][name]);
}

const model = document.getElementById("model");
model.selectedIndex = Math.max(0, data.findIndex((widgets) => Object.keys(widgets).length));
model.onchange = () => {
  for (const part of document.querySelectorAll("[data-model]")) part.hidden = Number(part.dataset.model) !== model.selectedIndex;
};
model.onchange();
