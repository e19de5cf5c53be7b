// Title, table, column, decimals, and the rows to keep. A table with a source and a target has both ways.
const GRID_MEASURES = {
  stability: ["Agreement of training and held-out directions (cosine)", "linearity", "heldout_cosine", 2],
  pairs: ["Number of word pairs", "linearity", "n_pairs", 0],
  probe: ["Telling texts apart (probe AUC)", "probes", "auc", 2, (row) => row.contrast === row.concept],
  target: ["Shift of the target's words under a push", "leakage", "shift", 1, (row) => row.role === "target"],
  bystander: ["Shift of the top bystander under a push", "leakage", "shift", 1, (row) => row.role === "bystander"],
  success: ["Successful answers under the difference of means (share)", "generation", "success_share", 2, (row) => row.method === "residual" && row.best === "true"],
};

async function grid(controls) {
  const { model } = controls, offered = Object.entries(GRID_MEASURES).filter(([, [, table]]) => model.tables[table]?.packed);
  if (!offered.length) return [element("p", "This model has no results for pairs of languages.")];
  const chosen = controls.choose("measure", "Measure", offered.map(([key, [title]]) => [key, title]));
  const [, table, column, digits, keeps = () => true] = GRID_MEASURES[chosen];
  const rows = (await rowsOf(model, table)).filter((row) => row[column] !== "" && (row.concept ?? "_").includes("_") && keeps(row));
  const strongest = rows.reduce((most, row) => Math.max(most, Number(row.alpha ?? 0)), 0), values = new Map();
  for (const row of rows.filter((row) => table !== "leakage" || Number(row.alpha) === strongest)) {
    const ways = row.source ? [`${row.source}_${row.target}`] : [row.concept, row.concept.split("_").reverse().join("_")];
    for (const way of ways) values.set(way, Math.max(values.get(way) ?? -Infinity, Number(row[column])));
  }
  if (!values.size) return [element("p", "This was not measured for this model.")];
  const having = (end) => Object.keys(model.languages).filter((code) => [...values.keys()].some((way) => way.split("_")[end] === code));
  const reach = Math.max(...[...values.values()].map(Math.abs)) || 1, [sources, targets] = [having(0), having(1)];

  function cell(source, target) {
    const way = `${source}_${target}`, value = values.get(way);
    if (value === undefined) return "";
    const [at, choices] = { leakage: ["push-view", { push: way }], generation: ["texts-view", { texts: way }] }[table]
      ?? ["contrast-view", { contrast: [source, target].sort().join("_") }];
    const made = element("td", linkTo(fixed(value, digits), at, choices));
    made.style.background = `hsl(${value < 0 ? 275 : 140} 50% 45% / ${0.5 * Math.abs(value) / reach})`;
    return made;
  }

  const corner = rows[0].source ? `From ↓ toward →${table === "leakage" ? `, α = ${strongest}` : ""}` : "";
  const lines = sources.map((source) => [element("th", model.languages[source]), ...targets.map((target) => cell(source, target))]);
  return [tableOf([corner, ...targets.map((code) => model.languages[code])], lines)];
}
