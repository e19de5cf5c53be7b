function texts(controls, pairs) {
  const chosen = controls.subject("texts", "Steered", pairs.map((pair) => [pair.name, pair.title]));
  const { prompts, settings } = pairs.find((pair) => pair.name === chosen), columns = [];
  for (const method of new Set(settings.map((setting) => setting.method))) {
    const own = settings.filter((setting) => setting.method === method);
    const options = own.map((setting, place) => [place, setting.title + (setting.best ? " (best)" : "")]);
    const best = Math.max(0, own.findIndex((setting) => setting.best));
    columns.push(own[own.length > 1 ? controls.choose(own[0].key, `${method}:`, options, best) : 0]);
  }

  function cell(setting, row) {
    const [text, outcome] = setting.texts[row], made = element("td", element("bdi", text), element("small", outcome));
    Object.assign(made.dataset, { outcome: outcome.split(",")[0], name: setting.method });
    return made;
  }

  const table = tableOf(["Prompt", ...columns.map((setting) => setting.method)], prompts.map((prompt, row) => [prompt, ...columns.map((setting) => cell(setting, row))]));
  table.classList.add("long", "stacked");
  const shares = columns.filter((setting) => setting.success !== null).map((setting) => `${setting.method.toLowerCase()} ${fixed(setting.success)}`);
  const scored = shares.length ? ` Green ones are successes, whose shares are: ${shares.join("; ")}.` : "";
  return [element("p", `Answers are cut off after a fixed number of tokens.${scored}`), table];
}
