// Builds the page's elements. Every word reaches the page as a text node or through fillText, never as markup.
function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function classed(className, ...children) {
  return Object.assign(element("div", ...children), { className });
}

function button(text, onclick) {
  return Object.assign(element("button", text), { type: "button", className: "on-screen", onclick });
}

function statusLine() {
  return Object.assign(element("p"), { role: "status" });
}

// A value with what qualifies it beside it.
function qualified(value, ...caveats) {
  return element("span", value, ...caveats.filter(Boolean).flatMap((text) => [" ", Object.assign(element("span", text), { className: "caveat" })]));
}

// The head is a `thead`, so that it repeats on each printed page.
function tableOf(head, rows) {
  const cell = (content) => content instanceof HTMLTableCellElement ? content : Object.assign(element("td", content), { dir: "auto" });
  const body = element("tbody");
  for (const cells of rows) body.append(element("tr", ...cells.map(cell)));
  const table = element("table", element("thead", element("tr", ...head.map((name) => element("th", name)))), body);
  return Object.assign(classed("scroll", table), { tabIndex: 0 });
}

function facts(entries) {
  return element("dl", ...entries.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
}

function fixed(cell, digits = 2) {
  return cell === "" || cell === undefined ? "not measured" : Number(cell).toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
}

// Green above zero and purple below, from white at zero to dark at ±1.
function shade(value) {
  return `hsl(${value < 0 ? 275 : 140} 45% ${100 - 75 * Math.min(1, Math.abs(value))}%)`;
}
