async function monitorFinder(controls, reasons) {
  const { model } = controls;
  const [byLabel, byLanguage, mistakes] = await Promise.all(["monitors", "monitor_languages", "monitor_mistakes"].map((name) => rowsOf(model, name)));
  const options = (rows, column) => [...new Set(rows.map((row) => row[column]))].map((each) => [each, each]);
  const monitor = controls.choose("monitor", "Monitor", options(byLanguage, "monitor"), undefined, () => ({ "monitor-label": "" }));
  const labels = options(byLabel.filter((row) => row.monitor === monitor), "label");
  // A label is never empty, so that stands for all of them.
  const label = labels.length > 1 ? controls.choose("monitor-label", "Label", [["", "all, on average"], ...labels]) : "";
  const isChosen = (row) => row.monitor === monitor && (!label || row.label === label);
  const rows = (label ? byLabel : byLanguage).filter(isChosen), trained = rows.find((row) => row.forecast === "training_language");
  const ranged = (row, name) => row[name] ? `${fixed(row[name])} (${fixed(row[`${name}_low`])} to ${fixed(row[`${name}_high`])})` : "–";
  const fails = {
    nothing: "The monitor holds here.",
    threshold: "The threshold fails here, and the direction does not.",
    direction: "The direction fails here: no threshold would fix it.",
    training_language_too: "The monitor is not shown to work in its training language.",
  };
  const forecastFails = {
    nothing: "The monitor is forecast to hold here.",
    threshold: "The threshold is forecast to fail here, and the direction to hold.",
    direction: "The direction is forecast to fail here: no threshold would fix it.",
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
    return [element("h5", "Worst mistakes"), table, element("p", note, isShown ? "" : " The sentences are not in this page. To quote them, give the monitor the setting show_sentences: true.")];
  }

  function card({ row, name, code }) {
    const measures = [["AUC", "auc"], ["Balanced accuracy", "balanced_accuracy"], ["Misses", "miss_rate"], ["False alarms", "false_alarm_rate"]];
    const columns = [["Measured", row, ""], ["Forecast", row, "forecast_"], ["With its own threshold", row, "corrected_"], ["Training language", row === trained ? {} : trained, ""]]
      .filter(([, source, prefix]) => source[`${prefix}balanced_accuracy`]);
    const cells = ([title, measure]) => [title, ...columns.map(([, source, prefix]) => ranged(source, prefix + measure))];
    const text = byLanguage.find((each) => each.monitor === monitor && each.language === code);
    const verdict = qualified(
      row === trained ? "The monitor was built in this language." : fails[row.fails] ?? forecastFails[row.forecast_fails] ?? "",
      reasons[row.forecast] && `It has no forecast: ${reasons[row.forecast]}.`,
      text.unknown_share > 0.1 && `${fixed(100 * text.unknown_share, 0)}% of its tokens are unknown to the tokenizer.`,
      text.n_cut > 0 && `${text.n_cut} of its sentences were cut short.`,
    );
    return [
      element("h5", element("bdi", name), ` (${code})`),
      element("p", verdict),
      ...(columns.length ? [tableOf(["With 95% intervals", ...columns.map(([title]) => title)], measures.map(cells))] : []),
      ...worstMistakes(row),
    ];
  }

  const accuracy = (row) => Number(row.balanced_accuracy || row.forecast_balanced_accuracy || 2);
  const families = new Map((await rowsOf(model, "languages")).map((row) => [row.language, [row.family]]));
  const languages = rows.sort((a, b) => accuracy(a) - accuracy(b))
    .map((row) => ({ row, code: row.language, name: model.languages[row.language], groups: families.get(row.language) }));
  const choices = { monitor, "monitor-label": label };
  return languageFinder(controls, "monitor-language", languages, card, { choices, order: "The worst languages come first." });
}
