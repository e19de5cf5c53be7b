const SHOWN_ROWS = 200;

function unpacked(entry) {
  const bytes = Uint8Array.from(atob(entry.packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// As the tables are written: a cell may be quoted, and one that a spreadsheet would run has an apostrophe.
function parsed(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\n]*))([\t\n])/gy)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).replace(/^'(?='*[=+\-@])/, ""));
    if (end === "\n") rows.push([]);
  }
  const [columns, ...cells] = rows.slice(0, -1);
  return Object.assign(cells.map((row) => Object.fromEntries(columns.map((name, place) => [name, row[place]]))), { columns });
}

// A table's rows, with every cell as text. There are none where the page lacks it.
async function rowsOf(model, name) {
  const entry = model.tables[name];
  return entry?.packed ? (entry.rows ??= unpacked(entry).then(parsed)) : [];
}

function tooLarge(model, name) {
  return element("p", `This table is too large for the page. It is ${model.tables[name].path} in the study.`);
}

// The rows that hold all the words typed into a search box.
function searchable(controls, key, head, rows) {
  const holder = element("div"), said = Object.assign(element("p"), { role: "status" });
  controls.search(key, "Search", (text) => {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const found = words.length ? rows.filter((row) => words.every((word) => row.join("\t").toLowerCase().includes(word))) : rows;
    said.textContent = `${found.length.toLocaleString("en")} rows` + (found.length > SHOWN_ROWS ? `; the first ${SHOWN_ROWS} are shown.` : ".");
    holder.replaceChildren(tableOf(head, found.slice(0, SHOWN_ROWS)));
    holder.firstChild.classList.add("long");
  });
  return [said, holder];
}

async function tables(controls) {
  const { model } = controls, names = Object.keys(model.tables);
  if (!names.length) return [element("p", "This model has no tables.")];
  const name = controls.choose("table", "Table", names.map((each) => [each, each]), ["summary/drift", "summary/headlines"].find((each) => names.includes(each)));
  if (!model.tables[name].packed) return [tooLarge(model, name)];
  const rows = await rowsOf(model, name), save = Object.assign(element("button", "Save it as a file"), { type: "button" });
  save.onclick = async () => {
    const href = URL.createObjectURL(new Blob([await unpacked(model.tables[name])]));
    Object.assign(element("a"), { href, download: `${name.split("/").at(-1)}.tsv` }).click();
  };
  const cells = rows.map((row) => rows.columns.map((column) => row[column]));
  return [element("p", element("code", model.tables[name].path), " ", save), ...searchable(controls, `rows-${name}`, rows.columns, cells)];
}
