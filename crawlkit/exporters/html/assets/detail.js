// One URL: how it answered, how a visitor gets there, and what it links to and from.

function rowItem(row) {
  return h(
    "li",
    statusPill(row),
    h("span.two-lines", urlLink(rows.url[row]), h("span.second", caption(row))),
    newFindingPill(row),
  );
}

/** New faults and failed URLs first: they are why the list is read. */
function linkList(linked, whenEmpty) {
  if (!linked.length) return empty(whenEmpty);
  const level = (row) => (health(row) >= BROKEN ? 0 : rows.redirect[row] ? 1 : 2);
  return growingList(
    "ul.links",
    linked.sort((a, b) => freshness()[b] - freshness()[a] || level(a) - level(b) || a - b),
    rowItem,
    12,
  );
}

function sourcesOf(row) {
  const sources = new Set(graph().inbound(row));
  // The parent's link is known even when the rest of its links were left out.
  if (rows.parent[row] !== NO_ROW) sources.add(rows.parent[row]);
  return [...sources];
}

function inboundCard(row) {
  const sources = sourcesOf(row);
  const whenEmpty = rows.linked[row] ? "None in this report." : "Nothing links here.";
  return card("Linked from", counted(sources.length, "URL"), linkList(sources, whenEmpty));
}

function outboundCard(row) {
  const targets = graph().outbound(row);
  if (!targets) return card("Links to", null, empty("Left out of this report."));
  const whenEmpty = graph().complete ? "No link to a URL that was requested." : "None in this report.";
  return card("Links to", counted(targets.length, "URL"), linkList(targets, whenEmpty));
}

function pathCard(row) {
  const title = "Shortest click path";
  const depth = rows.depth[row];
  if (depth === null) return card(title, null, empty("No chain of links leads here from a start URL."));
  const path = clickPath(row);
  return card(
    title,
    depth ? `${counted(depth, "click")} from the start` : "this is where the crawl starts",
    rows.depth[path[0]] > 0 && h("p.left-out", "The first steps were left out of this report."),
    growingList("ol.path", path, (step) =>
      h(
        "li",
        h(`span.step.${rowTone(step)}`, rows.depth[step]),
        h("span.two-lines", urlLink(rows.url[step]), h("span.second", caption(step))),
      ),
    ),
  );
}

function answerFacts(row) {
  const entries = [
    ["Status", statusName(rows.status[row])],
    ["Type", rows.type[row] ?? "–"],
    ["Size", orDash(rows.size[row] || null, byteSize)],
    ["Response time", duration(rows.ms[row])],
    ["Times linked", number(rows.linked[row])],
    ["Host", rows.internal[row] ? "This site" : "Another site"],
  ];
  if (rows.page[row]) {
    entries.push(
      ["Indexable", rows.unindexable[row] ? `No: ${rows.unindexable[row]}` : "Yes"],
      ["Link score", orDash(rows.score[row])],
      ["Pages linking in", orDash(rows.inbound[row])],
      ["Words", orDash(rows.words[row])],
    );
  }
  return h(
    "dl.card.facts",
    entries.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

/** How many of a page's findings the limits of the report have left out. */
function editsLeftOut(row) {
  return totalOfTones(countsOfRow(row)) - findingsIn(allEdits().get(rows.url[row]) ?? []).length;
}

function linksToFix(row) {
  const edits = (allEdits().get(rows.url[row]) ?? []).filter(({ place }) => place);
  return { columns: FINDING_COLUMNS, items: inOrder(edits), partial: editsLeftOut(row) > 0 };
}

function faultCards(row, toFix) {
  const own = findingsByUrl().get(rows.url[row]) ?? [];
  const leftOut = editsLeftOut(row);
  return [
    leftOut > 0 &&
      h(
        "p.banner.warn",
        h("strong", `This page has ${counted(leftOut, "finding")} that the report has no room for. `),
        csvCommand(),
        " gives them all.",
      ),
    own.length > 0 &&
      group(
        "Findings about this URL",
        null,
        growingList("ul.findings", own, (found) => findingItem(found, true), 5),
      ),
    toFix.items.length > 0 &&
      group(
        "Links to fix on this page",
        [tonePills(countsOfEdits(toFix.items)), listActions("links-to-fix", () => toFix)],
        editList(toFix.items),
      ),
  ];
}

/** The URLs that link to this one, and then those that it links to. */
function linksToExport(row) {
  const items = [
    ...sourcesOf(row).map((source) => [source, row]),
    ...(graph().outbound(row) ?? []).map((target) => [row, target]),
  ];
  const columns = {
    source: ([source]) => rows.url[source],
    target: ([, target]) => rows.url[target],
    status_code: ([, target]) => rows.status[target],
  };
  return { columns, items, partial: !graph().complete };
}

function detailView({ u: address = "" }) {
  const url = withoutFragment(address);
  const row = rowOf(url);
  if (row === NO_ROW) {
    return {
      title: "Unknown URL",
      tab: "urls",
      content: [h("div.hero", h("h1", "This URL is not in the report"), h("p", url)), rowsLeftOutNote()],
    };
  }
  const toFix = linksToFix(row);
  const about = rows.redirect[row] ? ["Redirects to ", urlLink(rows.redirect[row])] : caption(row);
  return {
    title: shortUrl(url),
    tab: "urls",
    content: [
      h(
        "div.detail-head",
        h("div.hero", h("h1", statusPill(row), h("span", readable(url))), about && h("p", about)),
        h(
          "div.actions",
          h("a.button", { href: route("structure", { folder: folderOf(url) }) }, "Show its folder"),
          visitLink(url, "Open"),
        ),
      ),
      h("div.stack", answerFacts(row), faultCards(row, toFix), pathCard(row)),
      !graph().complete &&
        note(
          "This site is too large for the report to hold every link, so these lists may be short. ",
          whereAllUrlsAre(),
        ),
      h(
        "div.heading",
        h("h2", "Links"),
        toFix.items.length
          ? h(
              "div.actions",
              actionButton("Download links", () => download("links", linksToExport(row))),
            )
          : listActions("links", () => linksToExport(row)),
      ),
      h("div.cards.linked", inboundCard(row), outboundCard(row)),
    ],
  };
}
