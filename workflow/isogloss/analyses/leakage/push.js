async function push(controls) {
  const { model } = controls, scripts = new Intl.DisplayNames(["en"], { type: "script" });
  const name = (code) => model.languages[code] ?? (code.startsWith("und-") ? `${scripts.of(code.slice(4))} script` : code === "und" ? "other tokens" : code);
  if (!model.tables.leakage.packed) return [tooLarge(model, "leakage")];
  const every = await rowsOf(model, "leakage"), way = (row) => row.concept.includes("_") ? `${row.source}_${row.target}` : row.concept;
  const titles = new Map(every.map((row) => [way(row), row.concept.includes("_") ? `${name(row.source)} → ${name(row.target)}` : model.concepts[row.concept]]));
  const options = [...titles].sort(([, one], [, other]) => one.localeCompare(other));
  const chosen = controls.subject("push", "Steered", options, ["en_es", ...titles.keys()].find((key) => titles.has(key)));
  const own = every.filter((row) => way(row) === chosen), alphas = [...new Set(own.map((row) => row.alpha))];
  const alpha = controls.choose("alpha", "Strength α", alphas.map((each) => [each, each]), alphas.at(-1));
  const rows = own.filter((row) => row.alpha === alpha).sort((a, b) => b.shift - a.shift);
  const here = async (table) => (await rowsOf(model, table)).filter((row) => row.source === rows[0].source && Number(row.alpha) === Number(alpha));
  const [random, swept, sparing] = await Promise.all(["leakage_random", "steering", "sparing"].map(here));

  function control(code) {
    const found = chosen.includes("_") && random.find((row) => row.language === code);
    return found ? `${fixed(found.shift_low)} to ${fixed(found.shift_high)}` : "";
  }

  const isEstablished = (await rowsOf(model, "linearity")).find((row) => row.concept === rows[0].concept)?.established !== "0";
  const caveat = element("p", qualified("", "This direction is not established, so these shifts may come from noise or from spelling."));
  const parts = [...(isEstablished ? [] : [caveat]), tableOf(
    ["Held-out words of", "Role", "Shift in logits", "Under random vectors (top α only)", "Predicted from training words", "Change in log mass", "Words"],
    rows.map((row) => [name(row.language), row.role, fixed(row.shift), control(row.language), row.forecast && fixed(row.forecast), fixed(row.log_mass_change), row.n_words]),
  )];
  const sweep = swept.find((row) => way(row) === chosen), spared = sparing.find((row) => way(row) === chosen && row.push === "spared");
  parts.push(facts([
    ...(sweep ? [["Gain in log-odds of held-out word pairs", fixed(sweep.log_odds_shift)], ["Disturbance of the whole prediction (KL divergence)", fixed(sweep.kl)]] : []),
    ...(spared ? [["Shifts with the corrected steering vector", `${name(spared.target)} ${fixed(spared.target_shift)}; top bystander ${name(spared.top_shift_bystander)} ${fixed(spared.top_bystander_shift)}`]] : []),
  ]));
  const links = classed("links");
  if (model.widgets.contrast) links.append(controls.link("The words behind this vector", "contrast-view", { contrast: rows[0].concept }));
  const written = model.widgets.texts?.find((each) => each.name === chosen)?.settings.filter((each) => each.key === "final") ?? [];
  const final = written.findIndex((each) => each.alpha === Number(alpha));
  if (final >= 0) links.append(controls.link("What the model wrote with it", "texts-view", { texts: chosen, final }));
  return [...parts, links];
}
