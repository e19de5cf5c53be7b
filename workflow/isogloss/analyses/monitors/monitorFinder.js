async function monitorFinder(controls, reasons) {
  const { model } = controls;
  const [byLabel, byLanguage, mistakes] = await Promise.all(["monitors", "monitor_languages", "monitor_mistakes"].map((name) => rowsOf(model, name)));
  const options = (rows, column) => [...new Set(rows.map((row) => row[column]))].map((each) => [each, each]);
  const monitor = controls.choose("monitor", "Monitor", options(byLanguage, "monitor"));
  const labels = options(byLabel.filter((row) => row.monitor === monitor), "label");
  // A label is never empty, so that stands for all of them.
  const label = labels.length > 1 ? controls.choose("monitor-label", "Label", [["", "all, on average"], ...labels]) : "";
  const isChosen = (row) => row.monitor === monitor && (!label || row.label === label);
  const rows = (label ? byLabel : byLanguage).filter(isChosen), trained = rows.find((row) => row.forecast === "training_language");
  const found = Object.assign(element("p"), { className: "links" }), card = element("div"), said = Object.assign(element("p"), { role: "status" });
  const nameOf = (row) => model.languages[row.language], plain = (text) => text.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "").toLowerCase().trim();
  const ranged = (row, name) => row[name] ? `${fixed(row[name])} (${fixed(row[`${name}_low`])} to ${fixed(row[`${name}_high`])})` : "–";
  const fails = {
    nothing: "The monitor holds here.",
    threshold: "The threshold fails here, and the direction does not.",
    direction: "The direction fails here: no threshold would mend it.",
    training_language_too: "The monitor is not shown to work in its training language.",
  };
  const forecastFails = {
    nothing: "The monitor is forecast to hold here.",
    threshold: "The threshold is forecast to fail here, and the direction to hold.",
    direction: "The direction is forecast to fail here: no threshold would mend it.",
    training_language_too: fails.training_language_too,
  };

  function worstMistakes(row) {
    const own = mistakes.filter((each) => isChosen(each) && each.language === row.language).sort((a, b) => b.margin - a.margin);
    const worst = ["miss", "false_alarm"].flatMap((kind) => own.filter((each) => each.mistake === kind).slice(0, 5));
    if (!worst.length) return [element("p", row.n ? "It makes no mistake on these sentences." : "This language has no labelled sentences.")];
    const isShown = worst.some((each) => each.text);
    const cells = (each) => [each.mistake.replace("_", " "), each.label, each.true_label, fixed(each.margin, 1), each.place, ...(isShown ? [each.text] : [])];
    const table = tableOf(["Mistake", "Monitor for", "True label", "Margin", "Line or id", ...(isShown ? ["Sentence"] : [])], worst.map(cells));
    if (isShown) for (const cell of table.querySelectorAll("td:last-child")) Object.assign(cell.style, { whiteSpace: "normal", textAlign: "start", minWidth: "20em" });
    const note = "The margin is how far a score lies beyond the threshold, in standard deviations of the training language's scores.";
    return [element("h5", "Worst mistakes"), table, element("p", note, isShown ? "" : " The sentences are not in this page. To quote them, give the monitor `show_sentences: true`.")];
  }

  function show(row) {
    const measures = [["AUC", "auc"], ["Balanced accuracy", "balanced_accuracy"], ["Misses", "miss_rate"], ["False alarms", "false_alarm_rate"]];
    const cells = ([title, name]) => [title, ranged(row, name), ranged(row, `forecast_${name}`), ranged(row, `corrected_${name}`), ranged(trained, name)];
    const notes = [row === trained ? "The monitor was built in this language." : fails[row.fails] ?? forecastFails[row.forecast_fails], reasons[row.forecast] && `It has no forecast: ${reasons[row.forecast]}.`];
    card.replaceChildren(
      element("h5", element("bdi", nameOf(row)), ` (${row.language})`),
      element("p", notes.filter(Boolean).join(" ")),
      tableOf(["", "Measured", "Forecast", "With its own threshold", "Training language"], measures.map(cells)),
      ...worstMistakes(row),
    );
  }

  const accuracy = (row) => Number(row.balanced_accuracy || row.forecast_balanced_accuracy || 2);
  controls.search("monitor-language", "Name or code", (text) => {
    const asked = plain(text), names = (row) => [row.language, nameOf(row)].map(plain);
    const closeness = (row) => [names(row).includes(asked), names(row).some((name) => name.startsWith(asked)), names(row)[1].includes(asked)].indexOf(true);
    const matches = rows.filter((row) => closeness(row) >= 0).sort((a, b) => closeness(a) - closeness(b) || accuracy(a) - accuracy(b));
    said.textContent = asked ? `${matches.length || "None"} of ${rows.length} languages` : "The worst languages come first.";
    found.replaceChildren(...matches.slice(0, matches.length > 1 ? 12 : 0).map((row) => linkTo(element("bdi", nameOf(row)), controls.place, { "monitor-language": row.language })));
    card.replaceChildren();
    if (matches.length) show(matches[0]);
  });
  return [said, found, card];
}
