function finder(controls, languages) {
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
  const found = element("p"), card = element("div"), said = element("p");
  said.setAttribute("role", "status");
  found.className = "links";

  const button = (language) => linkTo(element("bdi", language.name), "finder-view", { language: language.code });

  function show(language) {
    const title = element("h5", element("bdi", language.name), " (", language.code, "): ", element("bdi", language.family), `, ${language.script} script`);
    const row = (kind, cells) => element("tr", ...cells.map((cell) => element(kind, cell)));
    const table = element("table", row("th", ["Nearest", "Family", "Script", "Cosine", "Shuffled rows", "Token counts"]));
    for (const [place, ...cosines] of language.neighbours) {
      const other = languages[place];
      table.append(row("td", [button(other), other.family, other.script, ...cosines]));
    }
    card.replaceChildren(title, facts(language.facts));
    if (language.neighbours.length) card.append(Object.assign(element("div", table), { className: "scroll" }));
  }

  // A whole code or name comes first, then the start of a name, any part of one, and a family or a script.
  function closeness(language, asked) {
    const names = [language.name, language.english].map(plain), code = plain(language.code);
    return [
      code === asked.replaceAll("_", "-") || names.includes(asked),
      [code, ...names].some((name) => name.startsWith(asked)),
      names.some((name) => name.includes(asked)),
      [language.family, language.script].some((name) => plain(name).includes(asked)),
    ].indexOf(true);
  }

  controls.search("language", "Name, code, family or script", (text) => {
    const asked = plain(text);
    const matches = languages.filter((each) => asked && closeness(each, asked) >= 0);
    matches.sort((a, b) => closeness(a, asked) - closeness(b, asked));
    said.textContent = asked ? `${matches.length || "None"} of ${languages.length} languages` : "";
    found.replaceChildren(...(matches.length > 1 ? matches.map(button) : []));
    card.replaceChildren();
    if (matches.length) show(matches[0]);
  });
  return [said, found, card];
}
