function texts(controls, pushes) {
  const chosen = controls.choose("texts", "Push", pushes.map((push) => [push.name, push.title]));
  const { prompts, settings } = pushes.find((push) => push.name === chosen), head = ["Prompt"], columns = [];
  for (const method of new Set(settings.map((setting) => setting.method))) {
    const own = settings.filter((setting) => setting.method === method), title = element("span");
    const options = own.map((setting, place) => [place, setting.title + (setting.best ? " (best)" : "")]);
    const best = Math.max(0, own.findIndex((setting) => setting.best));
    columns.push(own[own.length > 1 ? controls.choose(own[0].key, method, options, best, title) : 0]);
    head.push(own.length > 1 ? title : method);
  }

  function cell([text, outcome]) {
    const made = Object.assign(element("td", text, element("small", outcome)), { dir: "auto" });
    made.dataset.outcome = outcome.split(",")[0];
    return made;
  }

  const table = tableOf(head, prompts.map((prompt, row) => [prompt, ...columns.map((setting) => cell(setting.texts[row]))]));
  table.classList.add("long");
  return [element("p", "Answers are cut off after a fixed number of tokens. Green ones are successes."), table];
}
