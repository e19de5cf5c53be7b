const CELLS_AT_ONCE = 15000; // more would make typing in a search box slow, so the rest wait for a button

function unpacked(entry) {
  const bytes = Uint8Array.from(atob(entry.packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// Reads a table as it is written: a cell may be quoted, and one that a spreadsheet would run has an apostrophe.
function parsed(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\n]*))([\t\n])/gy)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).replace(/^'(?='*[=+\-@])/, ""));
    if (end === "\n") rows.push([]);
  }
  const [columns, ...cells] = rows.slice(0, -1);
  return Object.assign(cells.map((row) => Object.fromEntries(columns.map((name, place) => [name, row[place]]))), { columns });
}

// The reverse of `parsed`.
function written(rows) {
  const guarded = (cell) => /^'*[=+\-@]/.test(cell) && !/^-\d+(\.\d+)?(e[-+]\d+)?$/.test(cell) ? `'${cell}` : cell;
  const quoted = (cell) => /["\t\n\r]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  return rows.map((row) => `${row.map((cell) => quoted(guarded(cell))).join("\t")}\n`).join("");
}

// A table's rows, with every cell as text. There are none where the page lacks the table.
async function rowsOf(model, name) {
  const entry = model.tables[name];
  return entry?.packed ? (entry.rows ??= unpacked(entry).then(parsed)) : [];
}

function tooLarge(model, name) {
  return element("p", `This table is too large for the page. It is ${model.tables[name].path} in the study.`);
}

// The rows that hold all the words typed into a search box, with a button that saves just those as `file`.
function searchable(controls, key, head, rows, file) {
  const holder = element("div"), said = statusLine(), whole = `all-${key}`;
  controls.search(key, "Search", (text) => {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const found = words.length ? rows.filter((row) => words.every((word) => row.join("\t").toLowerCase().includes(word))) : rows;
    const shown = controls.get(whole) ? found : found.slice(0, Math.floor(CELLS_AT_ONCE / head.length));
    const count = (list) => list.length.toLocaleString("en"), isCut = shown.length < found.length;
    const save = () => Object.assign(element("a"), { href: URL.createObjectURL(new Blob([written([head, ...found])])), download: file }).click();
    said.replaceChildren(`${count(found)} ${found.length === 1 ? "row" : "rows"}${isCut ? `; the first ${count(shown)} are shown` : ""}. `);
    if (isCut) said.append(button("Show all", () => stay({ [whole]: 1, at: controls.place })), " ");
    said.append(button(`Save ${found.length === 1 ? "it" : "them"} as a file`, save));
    holder.replaceChildren(tableOf(head, shown));
    holder.firstChild.classList.add("long");
  }, [whole]);
  return [said, holder];
}

async function tables(controls) {
  const { model } = controls, names = Object.keys(model.tables);
  if (!names.length) return [element("p", "This model has no tables.")];
  const usual = ["summary/drift", "summary/headlines"].find((each) => names.includes(each));
  const name = controls.subject("table", "Table", names.map((each) => [each, each]), usual);
  if (!model.tables[name].packed) return [tooLarge(model, name)];
  const rows = await rowsOf(model, name), cells = rows.map((row) => rows.columns.map((column) => row[column]));
  return [element("p", element("code", model.tables[name].path)), ...searchable(controls, "rows", rows.columns, cells, `${name.split("/").at(-1)}.tsv`)];
}
