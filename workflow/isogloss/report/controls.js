// Every word reaches the page as a text node or through fillText, never as markup.
// What the page shows follows from its address alone, so that Back, reloading and sharing all keep it.
const models = JSON.parse(document.getElementById("data").textContent);
const tip = document.getElementById("tip");

function view() {
  const text = location.hash.slice(1);
  return new URLSearchParams(text && !text.includes("=") ? `at=${text}` : text);
}

function address(changes) {
  const changed = view();
  for (const [key, value] of Object.entries(changes)) value === "" ? changed.delete(key) : changed.set(key, value);
  return `#${changed}`;
}

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function classed(className, ...children) {
  return Object.assign(element("div", ...children), { className });
}

// To the element `at`, with these choices made.
function linkTo(text, at, choices) {
  const link = element("a", text);
  Object.assign(link.dataset, { at, view: JSON.stringify(choices) });
  return link;
}

function tableOf(head, rows) {
  const cell = (content) => content instanceof HTMLTableCellElement ? content : Object.assign(element("td", content), { dir: "auto" });
  const table = element("table", element("tr", ...head.map((name) => element("th", name))));
  table.append(...rows.map((cells) => element("tr", ...cells.map(cell))));
  return Object.assign(classed("scroll", table), { tabIndex: 0 });
}

function facts(entries) {
  return element("dl", ...entries.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
}

function fixed(cell, digits = 2) {
  return cell === "" || cell === undefined ? "not measured" : Number(cell).toFixed(digits).replace("-", "−");
}

// What a widget draws with. It is drawn again whenever a choice that it has read changes.
class Controls {
  constructor(model, place) {
    Object.assign(this, { model, place, read: new Map(), row: classed("choices") });
  }

  get(key) {
    this.read.set(key, view().get(key));
    return this.read.get(key);
  }

  // `options` are [value, title]. Returns the chosen value, and adds the menu to `parent`.
  choose(key, label, options, fallback = options[0][0], parent = this.row) {
    const select = element("select", ...options.map(([value, title]) => Object.assign(element("option", title), { value })));
    select.value = options.some(([value]) => String(value) === this.get(key)) ? this.get(key) : fallback;
    select.name = key;
    select.onchange = () => stay({ [key]: select.value, at: this.place });
    parent.append(element("label", `${label} `, select));
    return select.value;
  }

  // Calls `show` with the text now and at each keystroke, which replaces the address and adds no history.
  search(key, label, show) {
    const input = Object.assign(element("input"), { type: "search", name: key, value: this.get(key) ?? "" });
    input.oninput = () => {
      history.replaceState(null, "", address({ [key]: input.value, at: this.place }));
      show(this.get(key) ?? "");
      pointLinks();
    };
    this.row.append(element("label", `${label} `, input));
    show(input.value);
  }
}

// A canvas whose `describe(x, y)` gives the text to show under the pointer.
function pointable(width, height, label, describe) {
  const canvas = Object.assign(element("canvas"), { width: 2 * width, height: 2 * height, tabIndex: 0, role: "img", ariaLabel: label });
  const pen = canvas.getContext("2d");
  pen.scale(2, 2);
  const point = (event) => {
    const box = canvas.getBoundingClientRect(), scale = width / box.width;
    tip.textContent = describe((event.clientX - box.left) * scale, (event.clientY - box.top) * scale) ?? "";
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${event.clientY - tip.offsetHeight - 8}px`;
  };
  for (const name of ["pointermove", "pointerdown"]) canvas.addEventListener(name, point);
  for (const name of ["pointerleave", "blur"]) canvas.addEventListener(name, () => (tip.hidden = true));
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
