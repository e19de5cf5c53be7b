function finder(controls, languages) {
  function card({ name, code, groups: [family, script], verdict, facts: numbers, neighbours }, linkTo) {
    const rows = neighbours.map(([place, ...cosines]) => [linkTo(languages[place]), ...languages[place].groups, ...cosines]);
    const head = ["Nearest neighbours", "Family", "Script", "Cosine", "Shuffled rows (control)", "Token counts (baseline)"];
    return [
      element("h5", element("bdi", name), ` (${code}): `, element("bdi", family), `, ${script} script`),
      facts([["Distinguished by the model", qualified(...verdict)], ...numbers]),
      ...(rows.length ? [tableOf(head, rows)] : []),
    ];
  }

  return languageFinder(controls, "language", languages, card);
}
