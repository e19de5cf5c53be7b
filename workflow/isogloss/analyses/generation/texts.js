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
        cells[row].dataset.outcome = outcome.split(",")[0];
      });
      const best = Math.max(0, own.findIndex((setting) => setting.best));
      const titles = own.map((setting) => setting.title + (setting.best ? " (best)" : ""));
      head.append(element("th", own.length > 1 ? chooser(method, titles, fill, best) : own[0].title));
      fill(best);
    }
    frame.replaceChildren(element("table", head, ...rows));
  }

  holder.append(chooser("Push", pushes.map((push) => push.title), (index) => show(pushes[index])), frame);
  show(pushes[0]);
}
