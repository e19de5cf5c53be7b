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

for (const holder of document.querySelectorAll("[data-widget]")) {
  const name = holder.dataset.widget;
  window[name](holder, data[holder.parentElement.dataset.model][name]);
}

const model = document.getElementById("model");
model.selectedIndex = Math.max(0, data.findIndex((widgets) => Object.values(widgets).some(Boolean)));
model.onchange = () => {
  for (const part of document.querySelectorAll("[data-model]")) part.hidden = Number(part.dataset.model) !== model.selectedIndex;
};
model.onchange();
