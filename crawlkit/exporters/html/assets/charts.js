// The charts. Each bar leads to the rows that it counts.

/** The requested URLs by status. Those that `accept` covers are a group of their own. */
const statusGroups = facts.statuses
  .flatMap(([status, count, accepted]) => [
    { status, name: statusName(status), tone: statusTone(status), count: count - accepted },
    { status, name: `${status}, accepted`, tone: "info", count: accepted },
  ])
  .filter((group) => group.count);

const urlsWith = (test) => sum(statusGroups.filter(test).map((group) => group.count));

/** Each bar is a label, a count, a tone and where it leads. */
function barList(bars) {
  const most = Math.max(...bars.map((bar) => bar.count));
  return h(
    "ul.bars",
    bars.map(({ label, count, tone, href, extra }) =>
      h(
        "li",
        h(
          href ? "a" : "div",
          { href },
          h("span.name", label, extra),
          h("span.track", h(`span.fill.${tone}`, { style: { width: percent(count, most) } })),
          h("span.count", number(count)),
        ),
      ),
    ),
  );
}

function columnChart(columns, axis) {
  if (!columns.length) return empty("Nothing to show.");
  const most = Math.max(...columns.map((column) => column.count));
  const short = new Intl.NumberFormat("en", { notation: "compact" });
  return [
    h(
      "div.columns",
      columns.map(({ label, meaning, count, href, tone = "accent" }) => {
        const title = `${meaning}: ${counted(count, "URL")}`;
        return h(
          "a",
          { href: count ? href : null, title, "aria-label": title },
          h(
            "span.plot",
            count > 0 &&
              h(
                `span.fill.${tone}`,
                { style: { height: percent(count, most) } },
                h("span.count", short.format(count)),
              ),
          ),
          h("span.label", label),
        );
      }),
    ),
    h("p.axis", axis),
  ];
}

function statusChart() {
  if (!facts.urls) return empty("Nothing was requested.");
  const tones = ["good", "info", "bad"];
  let before = 0;
  const arcs = tones.map((tone) => {
    const count = urlsWith((group) => group.tone === tone);
    const share = count && Math.max((100 * count) / facts.urls, 0.8); // one failure must still be seen
    const offset = -Math.min(before, 100 - share);
    before += share;
    const dashes = { pathLength: 100, "stroke-dasharray": `${share} 100`, "stroke-dashoffset": offset };
    return count > 0 && svg(`circle.${tone}`, { r: 42, cx: 50, cy: 50, ...dashes });
  });
  const good = Math.floor((1000 * urlsWith((group) => group.tone === "good")) / facts.urls) / 10;
  const statuses = statusGroups.toSorted((a, b) => (a.status === NO_ANSWER) - (b.status === NO_ANSWER));
  return h(
    "div.status",
    h(
      "div.donut",
      svg("svg", { viewBox: "0 0 100 100", "aria-hidden": "true" }, arcs),
      h("p", h("strong", `${good}%`), "OK"),
    ),
    h(
      "ul.legend",
      statuses.map(({ status, name, tone, count }) =>
        h("li", h("a", { href: route("urls", { status }) }, dot(tone), name, h("span.count", number(count)))),
      ),
    ),
  );
}

function depthChart() {
  const MOST_COLUMNS = 9;
  const linked = facts.depths.filter(([depth]) => depth !== null);
  const unlinked = facts.depths.find(([depth]) => depth === null);
  const column = (label, depth, count) => ({
    label,
    meaning: `Depth ${depth}`,
    count,
    href: route("urls", { depth }),
  });
  const columns = linked.slice(0, MOST_COLUMNS).map(([depth, count]) => column(depth, depth, count));
  if (linked.length > MOST_COLUMNS) {
    const deep = linked.slice(MOST_COLUMNS - 1);
    columns[MOST_COLUMNS - 1] = column(
      `${deep[0][0]}+`,
      `${deep[0][0]}+`,
      sum(deep.map(([, count]) => count)),
    );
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
      meaning: to ? `${from && duration(from)} to ${duration(to)}` : `${duration(from)} or more`,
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
