function searchForm(text) {
  return text.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "").toLowerCase().replace(/[\s_,()-]+/g, " ").trim();
}

// How well a language fits the search, from 0 for the best, or −1. A group is a family, an ancestor or a script.
function closeness({ code, name, groups = [] }, asked) {
  const terms = searchTerms[code], [own, codes] = [[code, name], terms.codes].map((list) => list.map(searchForm));
  const [names, within] = [[name, ...terms.names], [...groups, ...terms.groups]].map((list) => list.map(searchForm));
  const hasWord = (each) => ` ${each}`.includes(` ${asked}`);
  return [
    own.includes(asked),
    codes.includes(asked) || names.includes(asked),
    own.some((each) => each.startsWith(asked)),
    within.includes(asked),
    names.some(hasWord),
    within.some(hasWord) || own[1].includes(asked),
  ].indexOf(true);
}

// A search box over `languages`, which have a `code`, a `name` and maybe `groups`, above the `card` of one of them.
// The choice `key` names that language exactly; without it, the card is that of the best match. If a sentence explains
// their `order`, the first languages are offered before anything is typed.
// Each link to another language has the `choices`, and `card` gets a function that makes such links.
function languageFinder(controls, key, languages, card, { choices = {}, order = "" } = {}) {
  const searchKey = `find-${key}`, said = statusLine(), found = classed("links"), holder = element("div");
  const linkTo = (language, more) => controls.link(element("bdi", language.name), controls.place, { ...choices, ...more, [key]: language.code });
  for (const each of [key, searchKey]) subjectKeys.add(each);
  controls.search(searchKey, "Name, code or family", (text) => {
    const asked = searchForm(text), ranked = languages.map((each) => [asked ? closeness(each, asked) : 0, each]);
    const matches = ranked.filter(([rank]) => rank >= 0).sort(([one], [other]) => one - other).map(([, each]) => each);
    const named = languages.find((each) => each.code === controls.get(key)), shown = named ?? (asked || order ? matches[0] : null);
    const offered = asked ? matches : named || !order ? [] : matches.slice(0, 12);
    said.textContent = asked ? `${matches.length || "None"} of ${languages.length} languages` : named ? "" : order || "Type a language's name or code, or a family, to see its results.";
    found.replaceChildren(...(offered.length > 1 ? offered.map((each) => linkTo(each, { [searchKey]: text })) : []));
    holder.replaceChildren(...(shown ? card(shown, linkTo) : []));
  }, [key]);
  return [said, found, holder];
}
