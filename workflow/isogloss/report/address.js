// What the page shows follows from its address alone, so that Back, reloading and sharing all keep it.
// Where the reader is on the page, and what has the focus, is kept in the address's entry in the history.
const FOCUSABLE = "a, button, select, input, summary, [tabindex='0']";

function view() {
  const text = location.hash.slice(1);
  return new URLSearchParams(text && !text.includes("=") ? `at=${text}` : text);
}

// The address of a view that has these choices and no others.
function addressOf(choices) {
  return `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value !== "" && value != null))}`;
}

function changedAddress(changes) {
  return addressOf({ ...Object.fromEntries(view()), ...changes });
}

// Elements are named by ids and counts, since a widget's own are made anew each time it is drawn.
function currentPlace() {
  const visible = [...document.querySelectorAll("main [id]")].filter((each) => each.offsetHeight);
  const anchor = visible.findLast((each) => each.getBoundingClientRect().top < innerHeight / 3) ?? visible[0];
  const focused = document.activeElement, holder = focused.closest("[id]");
  return {
    anchor: anchor.id,
    top: anchor.getBoundingClientRect().top,
    focus: holder && [holder.id, [...holder.querySelectorAll(FOCUSABLE)].indexOf(focused)],
  };
}

function focusOn(target) {
  if (!target.matches(FOCUSABLE)) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

function returnTo({ anchor, top, focus }) {
  const target = document.getElementById(anchor), holder = focus && document.getElementById(focus[0]);
  if (target) scrollBy(0, target.getBoundingClientRect().top - top);
  if (holder) focusOn(holder.querySelectorAll(FOCUSABLE)[focus[1]] ?? holder);
}

function goTo(id) {
  const target = document.getElementById(id);
  if (!target) return scrollTo(0, 0);
  focusOn(target);
  target.scrollIntoView();
}

function rememberPlace() {
  if (document.body.ariaBusy === "false") history.replaceState(currentPlace(), "");
}

// Adds an entry to the history and shows it: at `place` if that is given, and otherwise at the address's `at`.
function visit(address, place = null) {
  rememberPlace();
  history.pushState(place, "", address);
  show();
}

// The same for a choice that leaves the page where it is.
function stay(changes) {
  visit(changedAddress(changes), currentPlace());
}
