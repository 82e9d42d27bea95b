// Folders as rings: the open one in the middle, and what it holds around it, each as wide as its share of URLs.

// For one, two and three rings: their radii, from the hub outwards.
const RADII = [
  [110, 270],
  [70, 170, 270],
  [56, 136, 210, 270],
];
const TURN = 2 * Math.PI;
const THINNEST = TURN / 240;
const HUES = 6; // as in structure.css
const FONT_SIZE = innerWidth < 600 ? 16 : 11.5; // a phone shrinks the picture
const LETTER_WIDTH = 0.54 * FONT_SIZE;

const point = (angle, radius) => [radius * Math.sin(angle), -radius * Math.cos(angle)];

function arcPath(from, to, inner, outer) {
  const end = Math.min(to, from + TURN - 1e-4); // an arc that ends where it began is not drawn
  const large = end - from > Math.PI ? 1 : 0;
  return (
    `M${point(from, outer)}A${outer},${outer} 0 ${large} 1 ${point(end, outer)}` +
    `L${point(end, inner)}A${inner},${inner} 0 ${large} 0 ${point(from, inner)}Z`
  );
}

/** The entries that are wide enough to draw. The rest merge into one slice for each state of health. */
function slices(folder, span) {
  const fewest = Math.ceil((THINNEST * folder.count) / span);
  const wide = entriesOf(folder).filter((entry) => entry.count >= fewest);
  const tones = new Set(entriesOf(folder).slice(wide.length).map(sliceTone));
  const rest = [...tones].map((tone) => {
    const slice = `${tone}-${fewest}`;
    const entries = entriesInSlice(folder, slice);
    if (entries.length === 1) return entries[0];
    const totals = ["count", ...Object.keys(TALLIES)].map((key) => [
      key,
      sum(entries.map((entry) => entry[key])),
    ]);
    const name = `Others in ${shortUrl(folder.prefix) || "the crawl"}`;
    const href = route("urls", { under: folder.prefix, slice });
    return { name, href, ...Object.fromEntries(totals) };
  });
  return [...wide, ...rest];
}

const sliceTone = (entry) => entryTone(entry) ?? "fine";

/** A merged slice has a name such as `bad-4`: the folder's entries of that tone with fewer than 4 URLs. */
function entriesInSlice(folder, name) {
  const [tone, fewest] = name.split("-");
  return entriesOf(folder).filter((entry) => entry.count < fewest && sliceTone(entry) === tone);
}

function sliceLabel(name, from, to, inner, outer) {
  const [angle, radius] = [(from + to) / 2, (inner + outer) / 2 - 2];
  if ((to - from) * radius < 1.3 * FONT_SIZE) return null;
  const room = Math.floor((outer - inner - 12) / LETTER_WIDTH);
  const letters = [...name];
  const [x, y] = point(angle, radius);
  const degrees = (to - from) * radius > 70 ? 0 : (angle * 180) / Math.PI + (angle < Math.PI ? -90 : 90);
  const text = letters.length > room ? `${letters.slice(0, room - 1).join("")}…` : name;
  return svg("text", { "font-size": FONT_SIZE, transform: `translate(${x},${y}) rotate(${degrees})` }, text);
}

/** How many rings the folder would fill, up to `most`. */
function ringCount(folder, span, most) {
  if (most === 1) return 1;
  const inner = slices(folder, span).filter((entry) => entry.prefix);
  return (
    1 + Math.max(0, ...inner.map((entry) => ringCount(entry, (span * entry.count) / folder.count, most - 1)))
  );
}

function sunburst(top, upHref) {
  const radii = RADII[ringCount(top, TURN, RADII.length) - 1];
  const [shapes, marks] = [[], []];

  function ring(folder, level, from, span, inheritedHue) {
    const [inner, outer] = [radii[level], radii[level + 1]];
    const entries = slices(folder, span);
    // A single fault among thousands of URLs still gets a slice that can be seen.
    const least = (entry) => (entryTone(entry) ? (THINNEST / span) * folder.count : 0);
    const weights = entries.map((entry) => Math.max(entry.count, least(entry)));
    const scale = span / sum(weights);
    const hasRing = level + 2 < radii.length;
    const plainHue = entries.some((entry) => entry.prefix) ? "hue-none" : "hue-0";
    let folders = 0;
    entries.forEach((entry, index) => {
      const to = from + weights[index] * scale;
      const hue = inheritedHue ?? (entry.prefix ? `hue-${folders++ % HUES}` : plainHue);
      const tone = entryTone(entry);
      const solid = tone && !entry.prefix && entry.failed + entry.broken + entry.toEdit === entry.count;
      shapes.push(
        svg(
          "a",
          { href: entry.href ?? entryHref(entry), tabindex: -1 },
          svg("title", `${entry.name}: ${entrySummary(entry)}`),
          svg(`path.slice.${solid ? tone : hue}.${entry.prefix ? "folder" : "file"}`, {
            d: arcPath(from, to, inner, outer),
          }),
          sliceLabel(entry.href ? number(entry.count) : entry.name, from, to, inner, outer),
        ),
      );
      // A fault with no slice of its own is shown as a dot on the slice that hides it.
      if (tone && !solid && !(entry.prefix && hasRing)) {
        const [cx, cy] = point((from + to) / 2, outer);
        marks.push(svg(`circle.mark.${tone}`, { cx, cy, r: 5 }));
      }
      if (entry.prefix && hasRing) ring(entry, level + 1, from, to - from, hue);
      from = to;
    });
  }

  ring(top, 0, 0, TURN, null);
  const edge = radii.at(-1) + 8;
  const hub = svg(
    "a.hub",
    { href: upHref, tabindex: -1 },
    upHref && svg("title", "Up one folder"),
    svg("circle", { r: radii[0] - 3 }),
    svg("text.total", { y: -7 }, number(top.count)),
    svg("text.unit", { y: 15 }, top.count === 1 ? "URL" : "URLs"),
  );
  const label = "The folder's contents as rings. The list beside it holds the same.";
  const picture = svg(
    "svg.sunburst",
    { viewBox: [-edge, -edge, 2 * edge, 2 * edge].join(" "), role: "img", "aria-label": label },
    shapes,
    marks,
    hub,
  );
  const key = h(
    "p.key",
    h("span", dot("bad"), "Failed or broken URL"),
    h("span", dot("warn"), "To edit: a problem or a warning"),
    marks.length > 0 && h("span", "A dot marks a slice with one inside"),
  );
  return h("div.card", picture, key);
}
