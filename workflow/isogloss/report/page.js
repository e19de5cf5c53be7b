const modelMenu = document.getElementById("model"), drawn = new Map(), filesLinked = linkFiles();
let showings = 0, remembering;

function chosenModel() {
  return models.find((model) => model.name === view().get("model"))
    ?? models.find((model) => Object.values(model.widgets).some(Boolean)) ?? models[0];
}

// Where the chosen model has nothing to show, the first model that has something takes its place.
function modelWith(hasSomething) {
  return [chosenModel(), ...models].find(hasSomething) ?? chosenModel();
}

// Gives each link its address, and marks what scrolls sideways, of which a phone gives no sign.
function finishDrawing() {
  const model = chosenModel().name;
  for (const link of document.querySelectorAll("a[data-at]")) {
    link.href = addressOf({ model, ...JSON.parse(link.dataset.view ?? "{}"), at: link.dataset.at });
  }
  const boxes = [...document.querySelectorAll(".scroll")].map((box) => [box, box.scrollWidth > box.clientWidth + 1]);
  for (const [box, isWider] of boxes) box.classList.toggle("wider", isWider);
}

function drawWidget(holder) {
  const name = holder.dataset.widget, model = modelWith((each) => each.widgets[name] ?? !(name in each.widgets)), last = drawn.get(holder);
  if (last?.model === model && [...last.read].every(([key, value]) => view().get(key) === value)) return last.finished;
  const controls = new Controls(model, holder.closest("[id]").id), title = holder.firstElementChild;
  drawn.set(holder, controls);
  return controls.finished = Promise.resolve(window[name](controls, model.widgets[name])).then((parts) => {
    if (drawn.get(holder) !== controls) return;
    title.replaceChildren(title.firstChild, Object.assign(element("span", model.name && ` · ${model.name}`), { className: "quiet" }));
    holder.replaceChildren(title, controls.row, ...parts);
  });
}

function showFigures() {
  for (const part of document.querySelectorAll("[data-model]")) {
    const names = [...part.parentElement.children].map((each) => each.dataset.model);
    part.classList.toggle("other-model", part.dataset.model !== modelWith((each) => names.includes(each.name)).name);
  }
  for (const figure of document.querySelectorAll("figure")) {
    const isZoomed = figure.classList.toggle("zoomed", figure.id === view().get("zoom"));
    figure.querySelector(".zoom").textContent = isZoomed ? "Fit to the page" : "Full size";
  }
}

async function show() {
  const turn = ++showings, place = history.state;
  document.body.ariaBusy = "true";
  tip.hidden = true;
  modelMenu.value = chosenModel().name;
  showFigures();
  await Promise.all([filesLinked, ...[...document.querySelectorAll("[data-widget]")].map(drawWidget)]);
  if (turn !== showings) return;
  finishDrawing();
  if (place) returnTo(place);
  else if (turn > 1 || view().has("at")) goTo(view().get("at"));
  document.body.ariaBusy = "false";
}

// Another model has other layers and words, so only what the views are about is kept.
modelMenu.onchange = () => {
  const place = currentPlace(), anchor = document.getElementById(place.anchor), figures = anchor.closest("[data-model]")?.parentElement;
  if (figures) Object.assign(place, { anchor: figures.id, top: figures.getBoundingClientRect().top });
  const kept = Object.fromEntries([...view()].filter(([key]) => subjectKeys.has(key)));
  visit(addressOf({ ...kept, model: modelMenu.value, at: place.anchor }), place);
};

document.addEventListener("click", (event) => {
  const link = event.target.closest("a"), figure = event.target.closest(".zoom")?.closest("figure");
  if (link?.dataset.at && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    visit(link.hash);
  } else if (link) {
    rememberPlace();
  } else if (figure) {
    const zoom = figure.id === view().get("zoom") ? "" : figure.id;
    visit(changedAddress({ zoom, at: figure.id }), { ...currentPlace(), anchor: figure.id, top: document.getElementById("menu").offsetHeight });
  }
});

// The browser would restore the place before the widgets are drawn, when the page is still of another length.
history.scrollRestoration = "manual";
for (const name of ["scroll", "focusin"]) {
  addEventListener(name, () => {
    clearTimeout(remembering);
    remembering = setTimeout(rememberPlace, 150);
  });
}
addEventListener("beforeunload", rememberPlace);
addEventListener("resize", finishDrawing);
addEventListener("beforeprint", () => { for (const each of document.querySelectorAll("details:not(.on-screen)")) each.open = true; });
for (const name of ["popstate", "pageshow"]) addEventListener(name, show);
