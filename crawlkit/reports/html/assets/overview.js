// The first screen: the verdict, headline counts and charts.

const REASONS = {
  external: "On other sites",
  follow: "Links were not followed",
  nofollow: "Marked nofollow",
  rule: "No rule follows them",
  filter: "Dropped by a filter",
  skip: "Listed by a skip filter",
  trap: "Crawler traps",
  echo: "Echoes of a trap",
  max_variants: "Over max_variants",
  max_depth: "Deeper than max_depth",
  max_redirects: "Beyond max_redirects",
  robots: "Forbidden by robots.txt",
  private_hosts: "On private addresses",
};

const countOf = (tone) => sum(kinds.filter((kind) => kind.tone === tone).map((kind) => kind.count));
const urlsWith = (test) => sum(facts.statuses.filter(([status]) => test(status)).map(([, count]) => count));

function verdict() {
  const [errors, warnings] = [countOf("bad"), countOf("warn")];
  if (facts.state === "failed") return "The site could not be crawled";
  const soFar = facts.state === "finished" ? "" : " so far";
  if (errors) return `${counted(errors, "problem")} to fix${soFar}`;
  return warnings ? `Nothing broken${soFar}, ${counted(warnings, "warning")}` : `Nothing broken${soFar}`;
}

function crawlLine() {
  const [start, end] = [facts.startedAt, facts.finishedAt].map((time) => new Date(time ?? NaN));
  const format = { dateStyle: "long", timeStyle: "short" };
  return [
    readable(facts.home),
    !isNaN(start) && `crawled ${start.toLocaleString("en-GB", format)}`,
    end > start && `in ${duration(end - start)}`,
  ].filter(Boolean).join(" · ");
}

function tile(label, value, detail, href, tone = "plain") {
  return h(`a.tile.${tone}`, { href }, h("span.label", label), h("strong", value), h("span.detail", detail));
}

function tiles() {
  const failed = urlsWith(hasFailed);
  const fresh = sum(kinds.map((kind) => kind.fresh));
  const findingsDetail = facts.hasBaseline
    ? `${number(fresh)} new since the baseline`
    : `${counted(countOf("bad"), "problem")}, ${counted(countOf("warn"), "warning")}`;
  const redirects = urlsWith((status) => status >= 300 && status < 400);
  const { times } = facts;
  return h(
    "div.tiles",
    tile("URLs checked", number(facts.urls), `${counted(facts.pages, "page")}, ${counted(facts.links, "link")}`,
      route("urls")),
    tile("Failed URLs", number(failed), `${counted(redirects, "other")} redirect${redirects === 1 ? "s" : ""}`,
      route("urls", { status: "failed" }), failed ? "bad" : "plain"),
    tile("Findings", number(findingCount), findingsDetail, route("findings")),
    tile("Median response", times ? duration(times.median) : "–",
      times ? `95% within ${duration(times.p95)}` : "nothing answered", route("urls", { sort: "-ms" })),
  );
}

/** Each bar is a label, a count, a tone and where it leads. */
function barList(bars) {
  const most = Math.max(...bars.map((bar) => bar.count));
  return h("ul.bars", bars.map(({ label, count, tone, href, extra }) =>
    h("li", h(href ? "a" : "div", { href },
      h("span.name", label, extra),
      h("span.track", h(`span.fill.${tone}`, { style: { width: percent(count, most) } })),
      h("span.count", number(count))))));
}

function columnChart(columns, axis) {
  if (!columns.length) return empty("Nothing to show.");
  const most = Math.max(...columns.map((column) => column.count));
  const short = new Intl.NumberFormat("en", { notation: "compact" });
  return [
    h("div.columns", columns.map(({ label, meaning, count, href, tone = "accent" }) => {
      const title = `${meaning}: ${counted(count, "URL")}`;
      return h("a", { href: count ? href : null, title, "aria-label": title },
        h("span.plot", count > 0 && h(`span.fill.${tone}`, { style: { height: percent(count, most) } },
          h("span.count", short.format(count)))),
        h("span.label", label));
    })),
    h("p.axis", axis),
  ];
}

function statusChart() {
  if (!facts.urls) return empty("Nothing was requested.");
  const tones = ["good", "info", "bad"];
  let before = 0;
  const arcs = tones.map((tone) => {
    const count = urlsWith((status) => statusTone(status) === tone);
    const share = count && Math.max((100 * count) / facts.urls, 0.8); // one failure must still be seen
    const offset = -Math.min(before, 100 - share);
    before += share;
    const dashes = { pathLength: 100, "stroke-dasharray": `${share} 100`, "stroke-dashoffset": offset };
    return count > 0 && svg(`circle.${tone}`, { r: 42, cx: 50, cy: 50, ...dashes });
  });
  const good = Math.floor((1000 * urlsWith((status) => statusTone(status) === "good")) / facts.urls) / 10;
  const statuses = facts.statuses.toSorted(([a], [b]) => (a === NO_ANSWER) - (b === NO_ANSWER) || a - b);
  return h("div.status",
    h("div.donut", svg("svg", { viewBox: "0 0 100 100", "aria-hidden": "true" }, arcs),
      h("p", h("strong", `${good}%`), "OK")),
    h("ul.legend", statuses.map(([status, count]) => h("li", h("a", { href: route("urls", { status }) },
      dot(statusTone(status)), statusName(status), h("span.count", number(count)))))));
}

function depthChart() {
  const MOST_COLUMNS = 9;
  const linked = facts.depths.filter(([depth]) => depth !== null);
  const unlinked = facts.depths.find(([depth]) => depth === null);
  const column = (label, depth, count) =>
    ({ label, meaning: `Depth ${depth}`, count, href: route("urls", { depth }) });
  const columns = linked.slice(0, MOST_COLUMNS).map(([depth, count]) => column(depth, depth, count));
  if (linked.length > MOST_COLUMNS) {
    const deep = linked.slice(MOST_COLUMNS - 1);
    columns[MOST_COLUMNS - 1] = column(`${deep[0][0]}+`, `${deep[0][0]}+`, sum(deep.map(([, count]) => count)));
  }
  if (unlinked) columns.push({ ...column("none", "none", unlinked[1]), meaning: "Unlinked", tone: "warn" });
  return columnChart(columns, "clicks from the start");
}

/** The bands of response time, as the chart and the table's filter know them. */
function timeBands() {
  const { steps = [], counts } = facts.times ?? {};
  const brief = (ms) => (ms < 1000 ? ms : `${ms / 1000}s`);
  return steps.map((from, index) => {
    const to = steps[index + 1];
    return {
      value: `${from}-${to ?? ""}`,
      label: to ? `<${brief(to)}` : `${brief(from)}+`,
      meaning: to ? `${duration(from)} to ${duration(to)}` : `${duration(from)} or more`,
      count: counts[index],
      tone: from >= 1000 ? "warn" : "accent",
    };
  });
}

function timeChart() {
  const bands = timeBands().map((band) => ({ ...band, href: route("urls", { ms: band.value }) }));
  const [first, last] = [bands.findIndex((band) => band.count), bands.findLastIndex((band) => band.count)];
  return columnChart(bands.slice(Math.min(first, 5), Math.max(last + 1, first + 5)), "milliseconds");
}

function findingsCard() {
  const bars = kinds.map((kind) => ({
    ...kind,
    label: kind.heading,
    href: route("findings", { kind: kind.name }),
    extra: facts.hasBaseline && kind.fresh > 0 && h("span.pill.fresh", `${number(kind.fresh)} new`),
  }));
  const all = kinds.length > 0 && h("a", { href: route("findings") }, "All findings");
  return card("What to fix", all, kinds.length ? barList(bars) : empty("No findings."));
}

function pagesCard() {
  const pages = worstFirst(allEdits());
  if (!pages.length) return null;
  const all = h("a", { href: route("findings", { by: "page" }) }, "All pages");
  const shown = pages.slice(0, Math.max(5, Math.min(kinds.length, 8)));
  return card("Pages to edit first", all, h("ul.lines", shown.map(([page, edits]) =>
    h("li", urlLink(page), h("span.pills", tonePills(edits))))));
}

function skippedCard() {
  const bars = Object.entries(facts.skipped).map(([reason, count]) =>
    ({ label: Object.hasOwn(REASONS, reason) ? REASONS[reason] : reason, count, tone: "muted" }));
  if (facts.pending) bars.push({ label: "Still waiting", count: facts.pending, tone: "warn" });
  if (!bars.length) return null;
  return card("Found but not requested", "listed in summary.json", barList(bars.sort((a, b) => b.count - a.count)));
}

function noticesCard() {
  if (!facts.noticeCount) return null;
  const cut = facts.noticeCount > facts.notices.length;
  return card("Notices", cut && `all ${number(facts.noticeCount)} are in summary.json`,
    growingList("ul.notices", facts.notices, (text) => h("li", text), 6));
}

function overviewView() {
  return {
    title: "Overview",
    content: [
      h("div.hero", h("h1", verdict()), h("p", crawlLine())),
      tiles(),
      h("div.cards.three",
        card("Status", null, statusChart()),
        card("Depth", null, depthChart()),
        card("Response time", null, timeChart())),
      h("div.cards", findingsCard(), pagesCard(), skippedCard(), noticesCard()),
      rowsLeftOutNote(),
      findingsLeftOutNote(),
    ],
  };
}
