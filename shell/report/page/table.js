// A table to sort and search, shown a page at a time.
const PAGE_ROWS = 15;

// A column is {title, of(row), text(value, row)}. With `choose(row)`, each row starts with a button that calls it.
function dataTable(parent, rows, columns, { sorted = -1, choose } = {}) {
  const controls = add(parent, "div", { className: "controls", hidden: rows.length <= 1 });
  const search = add(controls, "input", { type: "search", placeholder: "Search", ariaLabel: "Search the table" });
  const [back, on] = ["Previous", "Next"].map((textContent) => add(controls, "button", { textContent }));
  const status = add(controls, "span", { role: "status" });
  const table = add(add(parent, "div", { className: "scrolls", tabIndex: 0 }), "table");
  const [head, body] = [add(add(table, "thead"), "tr"), add(table, "tbody")];
  const cells = (row) => columns.map(({ of, text = String }) => ((of(row) ?? null) === null ? "" : text(of(row), row)));
  const texts = new Map();
  let descending = true, first = 0, found;
  const show = (start) => {
    first = start;
    body.replaceChildren();
    for (const row of found.slice(first, first + PAGE_ROWS)) {
      const line = add(body, "tr");
      cells(row).forEach((textContent, i) => {
        if (choose && !i) add(add(line, "td"), "button", { textContent, onclick: () => choose(row) });
        else add(line, "td", { textContent, className: textContent.length > 40 ? "long" : "" });
      });
    }
    status.textContent = found.length ? `${count(first + 1)}-${count(first + body.children.length)} of ${count(found.length)}` : "Nothing matches";
    back.hidden = on.hidden = found.length <= PAGE_ROWS;
    [back.disabled, on.disabled] = [!first, first + PAGE_ROWS >= found.length];
  };
  const order = (a, b) => {
    const [x, y] = [columns[sorted].of(a) ?? null, columns[sorted].of(b) ?? null];
    return (x === null) - (y === null) || ((x > y) - (x < y)) * (descending ? -1 : 1);
  };
  const select = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const row of words.length && !texts.size ? rows : []) texts.set(row, cells(row).join(" ").toLowerCase());
    found = rows.filter((row) => words.every((word) => texts.get(row).includes(word)));
    if (sorted >= 0) found.sort(order);
    for (const [i, title] of [...head.children].entries()) title.ariaSort = i !== sorted ? null : descending ? "descending" : "ascending";
    show(0);
  };
  columns.forEach(({ title }, i) => {
    const onclick = () => {
      [descending, sorted] = [sorted !== i || !descending, i];
      select();
    };
    add(add(head, "th"), "button", { textContent: title, onclick });
  });
  search.oninput = select;
  back.onclick = () => show(first - PAGE_ROWS);
  on.onclick = () => show(first + PAGE_ROWS);
  select();
}

// Rows of [name, amount], largest first, each with a bar.
function barList(parent, title, rows, text) {
  const holder = add(parent, "div");
  add(holder, "h3", { textContent: title });
  const table = add(holder, "table", { className: "bars" });
  for (const [name, amount] of rows) {
    const row = add(table, "tr");
    add(row, "td", { textContent: name });
    add(row, "td", { textContent: text(amount) });
    add(add(row, "td"), "div").style.width = `${(100 * amount) / rows[0][1]}%`;
  }
}
