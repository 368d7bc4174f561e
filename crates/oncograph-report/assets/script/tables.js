// Tables that sort, search and download.

const ROWS_PER_PAGE = 10;
const LONG_TEXT = 32;

/** A cell of a CSV file. Text that a spreadsheet would run as a formula gets an apostrophe in front. */
function csvCell(value) {
  if (value === null || Number.isNaN(value)) return "NA";
  if (typeof value !== "string") return String(value);
  return `"${(/^\s*[=+\-@＝＋－＠]|^[\t\r\n]/.test(value) ? "'" : "") + value.replaceAll('"', '""')}"`;
}

function download(name, columns, rows) {
  const lines = [columns.map((column) => column.name), ...rows].map((row) => row.map(csvCell).join(",") + "\r\n");
  // Excel reads UTF-8 only after a byte order mark.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  html("a", { href, download: `${name.replaceAll("/", "-")}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const collator = new Intl.Collator("en", { numeric: true });

/** Missing cells come last in either direction. */
function byColumn(column, direction) {
  return (first, second) => {
    const [a, b] = [first[column], second[column]];
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "string" ? collator.compare(a, b) : a - b);
  };
}

/** Columns of text, and then columns of numbers. */
const columnsOf = (texts, numbers) => [...texts.map((name) => ({ name })), ...numbers.map((name) => ({ name, is_number: true }))];

/**
 * `total` is the number of rows before any cap, and a p or q below its column's `least` is shown as that bound. `choose`
 * gets the position of a row that is clicked.
 */
function tableView(name, { columns, rows, total = rows.length }, choose) {
  const isBeyond = (cell, { least }) => least && cell !== null && cell < least * (1 - 1e-6);
  const spelled = (cell, k) => (isBeyond(cell, columns[k]) ? `<\u00a0${shown(columns[k].least)}` : shown(cell));
  let [matching, page, sorted, direction] = [rows, 0, -1, 1];
  const kinds = columns.map((column, k) => (column.is_number ? "number" : rows.some((row) => row[k]?.length > LONG_TEXT) ? "long" : ""));
  const [body, status] = [html("tbody"), html("span", { class: "note", role: "status" })];
  const search = html("input", { type: "search", placeholder: "search", "aria-label": "Search", oninput: arrange });
  const turn = (label, step) => html("button", { onclick: () => show(page + step) }, label);
  const [previous, next] = [turn("Previous", -1), turn("Next", 1)];
  const breakable = (text) => text.split(/(?<=_)/).map((part) => [part, html("wbr")]);
  const heads = columns.map((column, k) =>
    html("th", { class: kinds[k], title: column.meaning ?? "" }, html("button", { onclick: () => sort(k) }, breakable(column.name))),
  );

  function sort(column) {
    [sorted, direction] = [column, column === sorted ? -direction : 1];
    heads.forEach((head) => head.removeAttribute("aria-sort"));
    heads[column].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    arrange();
  }

  function arrange() {
    const wanted = search.value.trim().toLowerCase();
    matching = rows.filter((row) => row.some((cell) => String(cell ?? "").toLowerCase().includes(wanted)));
    if (sorted >= 0) matching.sort(byColumn(sorted, direction));
    show(0);
  }

  function line(row) {
    const pick = () => choose(rows.indexOf(row));
    const onkeydown = (event) => event.key === "Enter" && pick();
    const cells = row.map((cell, k) => html("td", { class: kinds[k] }, spelled(cell, k)));
    return html("tr", choose ? { class: "choice", tabindex: 0, onclick: pick, onkeydown } : {}, cells);
  }

  function show(wanted) {
    page = wanted;
    const [first, end] = [page * ROWS_PER_PAGE, Math.min((page + 1) * ROWS_PER_PAGE, matching.length)];
    refill(body, matching.slice(first, end).map(line));
    [previous.disabled, next.disabled] = [page === 0, end === matching.length];
    const cap = total > rows.length ? `; this page holds the top ${shown(rows.length)} of the file's ${shown(total)}` : "";
    status.textContent = (end ? `Rows ${first + 1}–${end} of ${shown(matching.length)}` : "No rows") + cap;
  }

  show(0);
  const save = html("button", { onclick: () => download(name, columns, matching) }, "Download CSV");
  return html(
    "div",
    {},
    html("div", { class: "controls" }, search, status, rows.length > ROWS_PER_PAGE ? [previous, next] : null, save),
    html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, heads)), body)),
  );
}
