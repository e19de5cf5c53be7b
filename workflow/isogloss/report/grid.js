// Title, table, column, decimals, and the rows to keep. A table with a source and a target has both ways.
const GRID_MEASURES = {
  stability: ["Agreement of training and held-out directions (cosine)", "linearity", "heldout_cosine", 2],
  pairs: ["Number of word pairs", "linearity", "n_pairs", 0],
  probe: ["Telling texts apart (probe AUC)", "probes", "auc", 2, (row) => row.contrast === row.concept],
  target: ["Rise in the logits of the target's words under steering", "leakage", "shift", 2, (row) => row.role === "target"],
  bystander: ["Largest rise in a third language's logits under steering", "leakage", "shift", 2, (row) => row.role === "bystander"],
  success: ["Successful answers with the difference of means (share)", "generation", "success_share", 2, (row) => row.method === "residual" && row.best === "true"],
};

// The measure's value for each `source_target`, and the strength α that a link to it must carry.
async function gridValues(model, [, table, column, , keeps = () => true]) {
  const rows = (await rowsOf(model, table)).filter((row) => row[column] !== "" && (row.concept ?? "_").includes("_") && keeps(row));
  const alpha = table === "leakage" ? rows.reduce((most, row) => Number(row.alpha) > Number(most) ? row.alpha : most, "0") : "", values = new Map();
  for (const row of rows.filter((row) => !alpha || row.alpha === alpha)) {
    const ways = row.source ? [`${row.source}_${row.target}`] : [row.concept, row.concept.split("_").reverse().join("_")];
    for (const way of ways) values.set(way, Math.max(values.get(way) ?? -Infinity, Number(row[column])));
  }
  return { values, alpha, isDirected: Boolean(rows[0]?.source) };
}

async function grid(controls) {
  const { model } = controls, measures = Object.entries(GRID_MEASURES);
  const found = Object.fromEntries(await Promise.all(measures.map(async ([key, measure]) => [key, await gridValues(model, measure)])));
  const offered = measures.filter(([key]) => found[key].values.size).map(([key, [title]]) => [key, title]);
  if (!offered.length) return [element("p", "This model has no results for pairs of languages.")];
  const chosen = controls.subject("measure", "Measure", offered);
  const [, table, , digits] = GRID_MEASURES[chosen], { values, alpha, isDirected } = found[chosen];
  const having = (end) => Object.keys(model.languages).filter((code) => [...values.keys()].some((way) => way.split("_")[end] === code));
  const reach = Math.max(...[...values.values()].map(Math.abs)) || 1, [sources, targets] = [having(0), having(1)];
  // Generated text is steered by hidden states, so it does not depend on the directions.
  const doubtful = new Set((table === "generation" ? [] : await rowsOf(model, "linearity")).filter((row) => row.established !== "1").map((row) => row.concept));
  let isMarked = false;

  function cell(source, target) {
    const way = `${source}_${target}`, value = values.get(way), contrast = [source, target].sort().join("_");
    if (value === undefined) return "";
    const [at, choices] = { leakage: ["push-view", { push: way, alpha }], generation: ["texts-view", { texts: way }] }[table] ?? ["contrast-view", { contrast }];
    const made = element("td", controls.link(fixed(value, digits), at, choices), doubtful.has(contrast) ? "†" : "");
    made.style.background = `hsl(${value < 0 ? 275 : 140} 50% 45% / ${0.5 * Math.abs(value) / reach})`;
    isMarked ||= doubtful.has(contrast);
    return made;
  }

  const corner = isDirected ? `From ↓ toward →${alpha && `, α = ${alpha}`}` : "";
  const lines = sources.map((source) => [element("th", model.languages[source]), ...targets.map((target) => cell(source, target))]);
  const note = element("p", "† This language pair has no established direction, so its number may come from noise or from spelling.");
  return [tableOf([corner, ...targets.map((code) => model.languages[code])], lines), ...(isMarked ? [note] : [])];
}
