const modelMenu = document.getElementById("model"), drawn = new Map();
let staying = false, shownPlace;

// A choice gets an address and a place in the history, but the page does not move.
function stay(changes) {
  staying = true;
  location.hash = address(changes);
}

function chosenModel() {
  return models.find((model) => model.name === view().get("model"))
    ?? models.find((model) => Object.values(model.widgets).some(Boolean)) ?? models[0];
}

function pointLinks() {
  for (const link of document.querySelectorAll("a[data-at]")) {
    link.href = address({ model: chosenModel().name, ...JSON.parse(link.dataset.view ?? "{}"), at: link.dataset.at });
  }
}

async function drawWidget(holder, model) {
  const last = drawn.get(holder), name = holder.dataset.widget;
  if (last?.model === model && [...last.read].every(([key, value]) => view().get(key) === value)) return;
  const controls = new Controls(model, holder.id || holder.parentElement.id), given = model.widgets[name];
  drawn.set(holder, controls);
  holder.hidden = name in model.widgets && (!given || given.length === 0);
  const parts = holder.hidden ? [] : await window[name](controls, given);
  if (drawn.get(holder) !== controls) return;
  const focused = holder.contains(document.activeElement) && document.activeElement.name, title = holder.firstElementChild;
  title.replaceChildren(title.firstChild, Object.assign(element("span", ` · ${model.name}`), { className: "quiet" }));
  holder.replaceChildren(title, controls.row, ...parts);
  [...holder.querySelectorAll("[name]")].find((each) => each.name === focused)?.focus({ preventScroll: true });
}

async function show() {
  const model = chosenModel(), place = view().get("at"), moves = !staying && place !== shownPlace;
  [staying, shownPlace] = [false, place];
  document.body.ariaBusy = "true";
  modelMenu.value = model.name;
  for (const part of document.querySelectorAll("[data-model]")) part.classList.toggle("other-model", part.dataset.model !== model.name);
  await Promise.all([...document.querySelectorAll("[data-widget]")].map((holder) => drawWidget(holder, model)));
  pointLinks();
  if (moves) goTo(place);
  document.body.ariaBusy = "false";
}

function goTo(place) {
  const target = document.getElementById(place);
  if (!target) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

function sectionInView() {
  return [...document.querySelectorAll("main > section")].findLast((each) => each.getBoundingClientRect().top < innerHeight / 2)?.id ?? "answers";
}

// Sections are of another length for another model, so the reader is taken to the start of the one in view.
modelMenu.onchange = () => {
  const at = sectionInView();
  stay({ model: modelMenu.value, at });
  addEventListener("hashchange", () => document.getElementById(at).scrollIntoView(), { once: true });
};

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-at]"), zoom = event.target.closest(".zoom");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    shownPlace = undefined;
    if (link.hash === location.hash) goTo(link.dataset.at);
  }
  if (zoom) zoom.ariaPressed = zoom.closest("figure").classList.toggle("zoomed");
});

// Only in its own folder are a study's other files beside the page. A copy has no links to them.
if (location.pathname.endsWith("/results/report.html")) {
  document.documentElement.classList.add("beside-files");
  for (const name of document.querySelectorAll("[data-file]")) {
    const href = name.dataset.file.split("/").slice(1).map(encodeURIComponent).join("/");
    name.replaceChildren(Object.assign(element("a", name.textContent), { href }));
  }
}

// Back returns to where the reader was, which the browser knows better than the address does.
addEventListener("popstate", () => { if (shownPlace !== undefined) staying = true; });
for (const name of ["hashchange", "pageshow"]) addEventListener(name, show);
