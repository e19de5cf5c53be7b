async function push(controls) {
  const { model } = controls, scripts = new Intl.DisplayNames(["en"], { type: "script" });
  const name = (code) => model.languages[code] ?? (code.startsWith("und-") ? `${scripts.of(code.slice(4))} script` : code === "und" ? "other tokens" : code);
  if (!model.tables.leakage.packed) return [tooLarge(model, "leakage")];
  const every = await rowsOf(model, "leakage"), way = (row) => row.concept.includes("_") ? `${row.source}_${row.target}` : row.concept;
  const titles = new Map(every.map((row) => [way(row), row.concept.includes("_") ? `${name(row.source)} → ${name(row.target)}` : model.concepts[row.concept]]));
  const options = [...titles].sort(([, one], [, other]) => one.localeCompare(other));
  const chosen = controls.choose("push", "Push", options, ["en_es", ...titles.keys()].find((key) => titles.has(key)));
  const own = every.filter((row) => way(row) === chosen), alphas = [...new Set(own.map((row) => row.alpha))];
  const alpha = controls.choose("alpha", "Strength α", alphas.map((each) => [each, each]), alphas.at(-1));
  const rows = own.filter((row) => row.alpha === alpha).sort((a, b) => b.shift - a.shift);
  const here = async (table) => (await rowsOf(model, table)).filter((row) => row.source === rows[0].source && Number(row.alpha) === Number(alpha));
  const [random, swept, sparing] = await Promise.all(["leakage_random", "steering", "sparing"].map(here));

  function baseline(code) {
    const found = chosen.includes("_") && random.find((row) => row.language === code);
    return found ? `${fixed(found.shift_low)} to ${fixed(found.shift_high)}` : "";
  }

  const parts = [tableOf(
    ["Held-out words of", "Role", "Shift", "Under random pushes, at the top α", "Forecast", "Change in log mass", "Words"],
    rows.map((row) => [name(row.language), row.role, fixed(row.shift), baseline(row.language), row.forecast && fixed(row.forecast), fixed(row.log_mass_change), row.n_words]),
  )];
  const sweep = swept.find((row) => way(row) === chosen), spared = sparing.find((row) => way(row) === chosen && row.push === "spared");
  parts.push(facts([
    ...(sweep ? [["Gain in log-odds of held-out pairs", fixed(sweep.log_odds_shift)], ["Disturbance of the whole prediction (KL)", fixed(sweep.kl)]] : []),
    ...(spared ? [["Shifts with the corrected push", `${name(spared.target)} ${fixed(spared.target_shift)}; top bystander ${name(spared.top_shift_bystander)} ${fixed(spared.top_bystander_shift)}`]] : []),
  ]));
  const links = classed("links");
  if (model.widgets.contrast) links.append(linkTo("The words behind this push", "contrast-view", { contrast: rows[0].concept }));
  if (model.widgets.texts?.some((each) => each.name === chosen)) links.append(linkTo("What the model wrote under it", "texts-view", { texts: chosen }));
  return [...parts, links];
}
