const { models, searchTerms } = JSON.parse(document.getElementById("data").textContent);
const subjectKeys = new Set(); // the choices that mean the same for every model

// A widget's menus and search boxes. The widget is drawn again whenever a choice that it has read changes.
class Controls {
  constructor(model, place) {
    Object.assign(this, { model, place, read: new Map(), row: classed("choices") });
  }

  get(key) {
    this.read.set(key, view().get(key));
    return this.read.get(key);
  }

  // A link to the element `at`, which shows this widget's model with these choices and no others.
  link(text, at, choices) {
    const link = element("a", text);
    Object.assign(link.dataset, { at, view: JSON.stringify({ model: this.model.name, ...choices }) });
    return link;
  }

  // Adds a menu of `options`, which are [value, title], and returns the chosen value.
  choose(key, label, options, fallback = options[0][0], cleared = () => ({})) {
    const select = element("select", ...options.map(([value, title]) => Object.assign(element("option", title), { value })));
    select.value = options.some(([value]) => String(value) === this.get(key)) ? this.get(key) : fallback;
    select.name = key;
    select.onchange = () => stay({ ...cleared(), [key]: select.value, at: this.place });
    this.row.append(element("label", `${label} `, select));
    return select.value;
  }

  // The menu that says what the widget is about. A new choice there clears the widget's other choices.
  subject(key, label, options, fallback) {
    subjectKeys.add(key);
    return this.choose(key, label, options, fallback, () => Object.fromEntries([...this.read.keys()].map((each) => [each, ""])));
  }

  // Calls `update` with the text now and at each keystroke, which clears the keys `cleared` and adds no history.
  search(key, label, update, cleared = []) {
    const input = Object.assign(element("input"), { type: "search", placeholder: " ", name: key, value: this.get(key) ?? "" });
    input.oninput = () => {
      const changes = { ...Object.fromEntries(cleared.map((each) => [each, ""])), [key]: input.value };
      history.replaceState(currentPlace(), "", changedAddress({ ...changes, at: this.place }));
      for (const each of Object.keys(changes)) this.get(each);
      update(input.value);
      finishDrawing();
    };
    this.row.append(element("label", `${label} `, input));
    update(input.value);
  }
}
