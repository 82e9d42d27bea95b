// The pages whose text is new, changed, moved or removed since the crawl before, with the lines that differ.

const [textChanges] = blocks("changes");
const changeCount = sum(Object.values(textChanges?.counts ?? {}));

const CHANGES_PARAMETERS = { q: anyText };
const CHANGE_GROUPS = [
  ["changed", "Changed", "warn"],
  ["new", "New", "good"],
  ["moved", "Moved", "info"],
  ["removed", "Removed", "bad"],
];
const CHANGE_COLUMNS = {
  url: (page) => page.url,
  change: (page) => page.change,
  old_url: (page) => page.oldUrl,
  changed_lines: (page) => page.lineCount,
};
const CHANGED_LINES_AT_FIRST = 12;

const changedLine = (line) =>
  h(line[0] === "+" ? "li.good" : "li.bad", h("b", line[0]), line.slice(1).replaceAll("\t", "  "));

function changeItem({ url, oldUrl, lines, lineCount }) {
  return h(
    "li.finding",
    h("div.head", urlLink(url)),
    oldUrl && h("p.message", `Was at ${shortUrl(oldUrl)}`),
    lines.length > 0 && growingList("ul.diff", lines, changedLine, CHANGED_LINES_AT_FIRST),
    lines.length < lineCount && note(code("crawlkit diff OUT"), ` has all ${counted(lineCount, "line")}.`),
  );
}

function changesView(state, remember) {
  const [results, tally] = [h("div.stack"), h("span.tally", { role: "status" })];
  const held = textChanges.pages.map(([url, change, oldUrl, lines, lineCount]) => {
    const text = readable([url, oldUrl ?? "", ...lines].join(" ")).toLowerCase();
    return { url, change, oldUrl, lines, lineCount, text };
  });
  let shown = [];

  function update(changes) {
    remember(changes);
    const matches = matcher(state.q ?? "");
    shown = held.filter(({ text }) => matches(text));
    fill(tally, `${counted(shown.length, "page")} since the crawl before`);
    const byChange = Object.groupBy(shown, ({ change }) => change);
    const groups = CHANGE_GROUPS.filter(([change]) => byChange[change]).map(([change, title, tone]) =>
      group(
        [dot(tone), title, h("span.badge", number(byChange[change].length))],
        null,
        growingList("ul.findings", byChange[change], changeItem),
      ),
    );
    const nothing = held.length ? "No change matches." : "No page's text is known to have changed.";
    fill(results, groups.length ? groups : h("div.card", empty(nothing)));
  }

  update({});
  const partial = held.length < changeCount;
  return {
    title: "Changes",
    content: [
      heading(
        "Changes",
        tally,
        listActions("changes", () => ({ columns: CHANGE_COLUMNS, items: shown, partial })),
      ),
      partial &&
        note(
          `This report holds ${number(held.length)} of the ${number(changeCount)}. `,
          code("changes.jsonl"),
          " has them all.",
        ),
      h(
        "div.toolbar",
        searchBox("Search changes", state.q, (q) => update({ q })),
      ),
      results,
    ],
  };
}
