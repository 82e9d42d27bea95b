// One URL: how it answered, how a visitor gets there, and what it links to and from.

function rowItem(row) {
  return h(
    "li",
    statusPill(rows.status[row]),
    h("span.two-lines", urlLink(rows.url[row]), h("span.second", caption(row))),
  );
}

/** Failed URLs first: they are why the list is read. */
function linkList(linked, whenEmpty) {
  if (!linked.length) return empty(whenEmpty);
  const level = (row) => (hasFailed(rows.status[row]) ? 0 : rows.redirect[row] ? 1 : 2);
  return growingList(
    "ul.links",
    linked.sort((a, b) => level(a) - level(b) || a - b),
    rowItem,
    12,
  );
}

function inboundCard(row) {
  const sources = new Set(graph().inbound(row));
  // The parent's link is known even when the rest of its links were left out.
  if (rows.parent[row] !== NO_ROW) sources.add(rows.parent[row]);
  const whenEmpty = rows.linked[row] ? "None in this report." : "Nothing links here.";
  return card("Linked from", counted(sources.size, "URL"), linkList([...sources], whenEmpty));
}

function outboundCard(row) {
  const targets = graph().outbound(row);
  if (!targets) return card("Links to", null, empty("Left out of this report."));
  const whenEmpty = graph().complete ? "No link to a URL that was requested." : "None in this report.";
  return card("Links to", counted(targets.length, "URL"), linkList(targets, whenEmpty));
}

function pathCard(row) {
  const heading = "Shortest click path";
  const depth = rows.depth[row];
  if (depth === null) return card(heading, null, empty("No chain of links leads here from a start URL."));
  const path = clickPath(row);
  return card(
    heading,
    depth ? `${counted(depth, "click")} from the start` : "this is where the crawl starts",
    rows.depth[path[0]] > 0 && h("p.left-out", "The first steps were left out of this report."),
    growingList("ol.path", path, (step) =>
      h(
        "li",
        h(`span.step.${statusTone(rows.status[step])}`, rows.depth[step]),
        h("span.two-lines", urlLink(rows.url[step]), h("span.second", caption(step))),
      ),
    ),
  );
}

function answerFacts(row) {
  const entries = [
    ["Status", statusName(rows.status[row])],
    ["Type", rows.type[row] ?? "–"],
    ["Size", rows.size[row] ? byteSize(rows.size[row]) : "–"],
    ["Response time", duration(rows.ms[row])],
    ["Times linked", number(rows.linked[row])],
    ["Host", rows.internal[row] ? "This site" : "Another site"],
  ];
  return h(
    "dl.card.facts",
    entries.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

function faultCards(url) {
  const own = findingsByUrl().get(url) ?? [];
  const edits = (allEdits().get(url) ?? []).filter(({ place }) => place);
  const group = (heading, aside, list) => h("section.card.group", h("header", h("h2", heading), aside), list);
  return [
    own.length > 0 &&
      group(
        "Findings about this URL",
        null,
        growingList("ul.findings", own, (found) => findingItem(found, true), 5),
      ),
    edits.length > 0 &&
      group("Links to fix on this page", h("span.pills", tonePills(edits)), editList(edits, 8)),
  ];
}

function detailView({ u: url = "" }) {
  const row = rowOf(url);
  if (row === NO_ROW) {
    return {
      title: "Unknown URL",
      tab: "urls",
      content: [h("div.hero", h("h1", "This URL is not in the report"), h("p", url)), rowsLeftOutNote()],
    };
  }
  const about = rows.redirect[row] ? ["Redirects to ", urlLink(rows.redirect[row])] : caption(row);
  return {
    title: shortUrl(url),
    tab: "urls",
    content: [
      h(
        "div.detail-head",
        h(
          "div.hero",
          h("h1", statusPill(rows.status[row]), h("span", readable(url))),
          about && h("p", about),
        ),
        h(
          "div.actions",
          h("a.button", { href: route("structure", { folder: folderOf(url) }) }, "Show its folder"),
          visitLink(url, "Open"),
        ),
      ),
      h("div.stack", answerFacts(row), faultCards(url), pathCard(row)),
      !graph().complete &&
        note(
          "This site is too large for the report to hold every link, so these lists may be short. ",
          whereAllUrlsAre(),
        ),
      h("div.cards", inboundCard(row), outboundCard(row)),
    ],
  };
}
