const MEANING_OUTCOMES = {
  kept: "kept",
  not_single_token: "lost: a word is several tokens",
  unknown_token: "lost: the tokenizer lacks a word",
  homograph: "lost: it may be an English word",
  same_token: "lost: both words are the same token",
  cognate: "lost: the words are spelt alike",
  token_taken: "lost: another word pair has one of its tokens",
};

async function contrast(controls) {
  const { model } = controls, concepts = Object.entries(model.concepts);
  const concept = controls.subject("contrast", "Direction", concepts, concepts.find(([name]) => name.includes("_"))?.[0]);
  const score = (await rowsOf(model, "linearity")).find((row) => row.concept === concept);
  const probe = (await rowsOf(model, "probes")).find((row) => row.contrast === concept && row.concept === concept);
  const said = facts([
    [score.words === "single" ? "Word pairs" : "Pairs of tokens", qualified(`${score.n_pairs}, of which ${score.n_heldout} are held out`, score.status !== "ok" && "too few")],
    ["Cosine of training and held-out directions", `${fixed(score.heldout_cosine)}; chance reaches ${fixed(score.flipped_cosine)}; q = ${fixed(score.q, 3)}`],
    ...(score.split_cosine_enciphered ? [["The same with both languages enciphered", fixed(score.split_cosine_enciphered)]] : []),
    ["Established: stable, and more than spelling", score.established === "1" ? "yes" : "not shown"],
    ["AUC against random differences", fixed(score.auc)],
    ...(probe ? [["AUC as a probe of texts", `${fixed(probe.auc)}; a single word pair gives ${fixed(probe.one_pair_auc)}`]] : []),
  ]);
  const ends = concept.includes("_") ? concept.split("_") : [], more = classed("links");
  for (const [source, target] of ends.length && model.widgets.push ? [ends, [...ends].reverse()] : []) {
    more.append(controls.link(`Steering from ${model.languages[source]} to ${model.languages[target]}`, "push-view", { push: `${source}_${target}` }));
  }
  more.append(controls.link("Its tokens, in the table pairs", "tables", { table: "pairs", rows: concept }));
  if (!model.tables.meanings.packed) return [said, more, tooLarge(model, "meanings")];
  const own = (await rowsOf(model, "meanings")).filter((row) => row.concept === concept);
  if (!own.length) return [said, more, element("p", "No word list is behind this direction.")];
  const counted = Object.entries(MEANING_OUTCOMES).map(([outcome, title]) => [outcome, title, own.filter((row) => row.outcome === outcome).length]);
  const options = counted.filter(([, , count]) => count).map(([outcome, title, count]) => [outcome, `${title} (${count})`]);
  const outcome = controls.choose("outcome", "Meanings", [["all", `all (${own.length})`], ...options]);
  const rows = own.filter((row) => ["all", row.outcome].includes(outcome));
  const head = ends.length ? ends.map((code) => model.languages[code]) : ["First word", "Second word"];
  const cells = rows.map((row) => [row.source_word, row.target_word, MEANING_OUTCOMES[row.outcome]]);
  return [said, more, ...searchable(controls, "word", [...head, "What became of them"], cells, `words-${concept}.tsv`)];
}
