function finder(holder, languages) {
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
  const input = Object.assign(element("input"), { type: "search", placeholder: "Name, code, family or script" });
  const found = element("p"), card = element("div"), said = element("span");
  said.setAttribute("role", "status");
  found.className = "links";

  function button(language) {
    const made = element("button", element("bdi", language.name));
    made.onclick = () => show(language).focus();
    return made;
  }

  function show(language) {
    const title = element("h5", element("bdi", language.name), " (", language.code, "): ", element("bdi", language.family), `, ${language.script} script`);
    title.tabIndex = -1;
    const row = (kind, cells) => element("tr", ...cells.map((cell) => element(kind, cell)));
    const table = element("table", row("th", ["Nearest", "Family", "Script", "Cosine", "Shuffled rows", "Token counts"]));
    for (const [place, ...cosines] of language.neighbours) {
      const other = languages[place];
      table.append(row("td", [button(other), other.family, other.script, ...cosines]));
    }
    card.replaceChildren(title, element("dl", ...language.facts.flatMap(([name, value]) => [element("dt", name), element("dd", value)])));
    if (language.neighbours.length) card.append(Object.assign(element("div", table), { className: "scroll" }));
    return title;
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

  input.oninput = () => {
    const asked = plain(input.value);
    const matches = languages.filter((each) => asked && closeness(each, asked) >= 0);
    matches.sort((a, b) => closeness(a, asked) - closeness(b, asked));
    said.textContent = asked ? `${matches.length || "None"} of ${languages.length} languages` : "";
    found.replaceChildren(...(matches.length > 1 ? matches.map(button) : []));
    card.replaceChildren();
    if (matches.length) show(matches[0]);
  };
  holder.append(element("label", "Language ", input), " ", said, found, card);
}
