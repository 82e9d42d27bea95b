// What the baseline had and this crawl no longer has.

const FIXED_COLUMNS = {
  kind: (finding) => finding.kind.name,
  url: (finding) => finding.url,
  message: (finding) => finding.message,
};
const FIXED_PARAMETERS = { q: anyText, kind: isKind };

function fixedItem({ url, message }) {
  return h("li.finding", h("div.head", urlLink(url)), message && h("p.message", `Was: ${message}`));
}

function fixedView(state, remember) {
  const [results, tally] = [h("div.stack"), h("span.tally", { role: "status" })];
  const kindMenu = choice("Kind", [], state.kind, (kind) => update({ kind }));
  let shown = [];

  function update(changes) {
    remember(changes);
    const matches = matcher(state.q ?? "");
    const found = fixed.filter(({ url, message }) => matches(readable(`${url} ${message}`).toLowerCase()));
    shown = found.filter(({ kind }) => !state.kind || kind.name === state.kind);
    setOptions(kindMenu, kindOptions(found, state.kind), state.kind);
    fill(tally, `${counted(shown.length, "finding")} gone since the baseline`);
    const groups = [...Map.groupBy(shown, ({ kind }) => kind)].map(([kind, own]) =>
      group(
        [dot("good"), kind.title, h("span.badge", number(own.length))],
        null,
        growingList("ul.findings", own, fixedItem),
      ),
    );
    const nothing = fixed.length ? "No fixed finding matches." : "Nothing is known to be fixed.";
    fill(results, groups.length ? groups : h("div.card", empty(nothing)));
  }

  update({});
  const partial = fixed.length < facts.fixedCount;
  return {
    title: "Fixed",
    content: [
      heading(
        "Fixed",
        tally,
        listActions("fixed", () => ({ columns: FIXED_COLUMNS, items: shown, partial })),
      ),
      (facts.state !== "finished" || facts.pending > 0) &&
        note("The crawl was cut short, so it cannot tell what was fixed from what it missed."),
      partial &&
        note(
          `This report holds ${number(fixed.length)} of the ${number(facts.fixedCount)}. `,
          code("crawlkit report OUT --format xlsx"),
          " has them all.",
        ),
      h(
        "div.toolbar",
        searchBox("Search fixed findings", state.q, (q) => update({ q })),
        kindMenu,
      ),
      results,
    ],
  };
}
