// Handing a list over: as a CSV file, through the clipboard, or on paper.

// As in escaping.py: what a spreadsheet would run as a formula.
const FORMULA = /^[\s\ufeff]*[-+=@\uff0d\uff0b\uff1d\uff20]/;
// A browser lays out every entry before it shows its print dialog, and does nothing else meanwhile.
const MOST_PRINTED_OF_A_LIST = 10_000;
const MOST_PRINTED = 100_000;
// The last row of a list that the report's limits have cut. A pasted list has no file name to say so.
const PARTIAL_ROW =
  "Partial list: the report holds only a part of these rows. The crawl.db beside it has them all.";

/** While this is true, views are built with their lists whole. */
let printing = false;
let roomOnPaper = 0;

function cellText(value) {
  if (typeof value !== "string") return String(value ?? "");
  const text = printable(value);
  return FORMULA.test(text) ? `'${text}` : text;
}

/** `columns` maps each heading to the function that gives an item's cell. */
function delimited({ columns, items, partial }, separator) {
  const quoted = (text) =>
    text.includes(separator) || text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text;
  const line = (cells) => `${cells.map(cellText).map(quoted).join(separator)}\r\n`;
  const cells = Object.values(columns);
  const lines = items.map((item) => line(cells.map((cell) => cell(item))));
  if (partial) lines.push(line(cells.map((_, index) => (index ? "" : PARTIAL_ROW))));
  return line(Object.keys(columns)) + lines.join("");
}

function download(name, list) {
  const words = [siteName, name, facts.startedAt?.slice(0, 10), list.partial && "partial"].filter(Boolean);
  // Without the byte order mark, Excel does not read the file as UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", delimited(list, ",")], { type: "text/csv" }));
  h("a", { href, download: `${words.join("-").replace(/[^\w.-]+/g, "_")}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A report that is served over plain http has no `navigator.clipboard`, and one in a frame may not use it. */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    copyByCommand(text);
  }
}

function copyByCommand(text) {
  const supply = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  removeEventListener("copy", supply);
  if (!copied) throw new Error("the browser refused");
}

const actionButton = (label, onclick) => h("button.button", { type: "button", onclick }, label);

/** What was said of an export is not true of another list. */
function clearOutcome() {
  for (const outcome of document.querySelectorAll(".outcome")) fill(outcome);
}

/** `listShown()` gives `columns`, `items`, and whether the report holds only a part of them (`partial`). */
function listActions(name, listShown) {
  const outcome = h("span.outcome", { "aria-live": "polite" });
  const say = (verb, { items, partial }) =>
    fill(
      outcome,
      `${verb} ${counted(items.length, "row")}`,
      partial && ", only the part that this report holds",
    );

  function exportList() {
    const list = listShown();
    download(name, list);
    say("Exported", list);
  }

  function copyList() {
    const list = listShown();
    copy(delimited(list, "\t")).then(
      () => say("Copied", list),
      () => fill(outcome, "The browser does not allow copying here; export the list instead"),
    );
  }

  return h(
    "div.actions",
    outcome,
    actionButton("Export CSV", exportList),
    actionButton("Copy", copyList),
    actionButton("Print", () => print()),
  );
}

/** The first items of a list, as many as may still be printed. */
function takePrinted(items) {
  const printed = items.slice(0, Math.min(MOST_PRINTED_OF_A_LIST, roomOnPaper));
  roomOnPaper -= printed.length;
  return printed;
}

function notPrintedNote(printed, items) {
  if (printed.length === items.length) return null;
  return note(
    `Only ${number(printed.length)} of these ${number(items.length)} are printed. Export has them all.`,
  );
}

/** A view's search and menus in words, as they stand. */
function filterWords(view) {
  const words = [...view.querySelectorAll(".toolbar :is(input, select)")]
    .filter((control) => control.value)
    .map((control) => {
      const label = control.getAttribute("aria-label");
      return control.options ? `${label}: ${control.selectedOptions[0].text}` : `Search: “${control.value}”`;
    });
  return words.join(" · ");
}

/** The view that `build` gives, whole, under a head that says what it is. */
function printout(build) {
  printing = true;
  roomOnPaper = MOST_PRINTED;
  const view = h("div", build().content);
  printing = false;
  const filter = view.querySelector(".toolbar") && (filterWords(view) || "No filter");
  const head = h(
    "div.print-head",
    h("p", h("strong", `Site report: ${crawlLine()}`)),
    h("p", filter && `${filter} · `, `Printed ${dateAndTime(new Date())}`),
  );
  return [head, banners(), view];
}
