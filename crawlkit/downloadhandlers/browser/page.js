// Runs in every frame before the page's own scripts. It keeps the page where it is, and reports on it to tab.py.
(() => {
  // WebRTC opens sockets of its own, which no route sees.
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;

  const departures = new Set();
  window.open = (url) => {
    if (url && URL.canParse(url, document.baseURI)) departures.add(new URL(url, document.baseURI).href);
    return null;
  };
  if (window !== top) return;

  let destination = null; // of the last attempt to leave
  window.navigation?.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) return;
    event.preventDefault();
    if (event.navigationType === "reload") return;
    departures.add(event.destination.url);
    if (event.downloadRequest === null && event.destination.url.startsWith("http")) destination = event.destination.url;
  });
  // Submitting a form stops the parser even if the navigation is then cancelled.
  HTMLFormElement.prototype.submit = () => {};
  addEventListener("submit", (event) => event.preventDefault());
  window.close = history.back = history.forward = history.go = () => {};

  const [firstAddress, firstPath] = [location.href, location.pathname];
  const movedTo = () => destination ?? (location.href === firstAddress ? null : location.href);

  // The document and every open shadow root in it.
  const roots = () => {
    const found = [document];
    for (const root of found) {
      for (const element of root.querySelectorAll("*")) if (element.shadowRoot) found.push(element.shadowRoot);
    }
    return found;
  };

  const select = (selector) => roots().flatMap((root) => [...root.querySelectorAll(selector)]);
  const links = () => select("a[href]");

  const MOST_SCREENS = 40; // the rest of a longer pane is one jump
  const LOWEST_PANE = 150; // in pixels; a lower one is a field or a snippet
  const { requestAnimationFrame, setTimeout } = window;
  const afterNextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const scrolledHeights = new WeakMap();
  const scrolledPast = new Map(); // href -> a copy of its link. A long list may keep only the rows that are in view

  // The page itself and its parts with a scroll bar, unless they have been scrolled at their present height.
  const panesToScroll = () =>
    select("*").filter(
      (pane) =>
        pane.clientHeight >= LOWEST_PANE &&
        pane.scrollHeight > Math.max(pane.clientHeight + 1, scrolledHeights.get(pane) ?? 0) &&
        (pane === document.scrollingElement || /auto|scroll/.test(getComputedStyle(pane).overflowY)),
    );
  const hasGrown = () => panesToScroll().length > 0;

  // A screen at a time, so that every part comes into view. Returns whether there was anything to scroll.
  const scroll = async () => {
    const panes = panesToScroll();
    for (const pane of panes) scrolledHeights.set(pane, pane.scrollHeight);
    const isShortOfEnd = (pane) => pane.scrollTop + pane.clientHeight + 1 < scrolledHeights.get(pane);
    for (let screen = 1; screen <= MOST_SCREENS && panes.some(isShortOfEnd); screen++) {
      for (const link of links()) {
        const href = link.getAttribute("href");
        if (!scrolledPast.has(href)) scrolledPast.set(href, link.cloneNode(true));
      }
      for (const pane of panes.filter(isShortOfEnd)) {
        pane.scrollBy({ top: screen < MOST_SCREENS ? pane.clientHeight : pane.scrollHeight, behavior: "instant" });
      }
      await afterNextFrame(); // the page hears of the scrolling
      await afterNextFrame(); // and shows what it has made of it
    }
    return panes.length > 0;
  };

  const element = (tag, href) => {
    const made = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
    made.setAttribute("href", href);
    return made;
  };

  // A refresh and a link that a script has clicked are in the markup already.
  const isWritten = (url) =>
    [...document.querySelectorAll("a[href], meta[http-equiv=refresh i]")].some((node) => {
      const written = node.getAttribute("href") ?? node.content.replace(/^[\d.\s]*[;,]?\s*(url\s*=\s*)?|['"]/gi, "");
      return URL.canParse(written, document.baseURI) && new URL(written, document.baseURI).href === url;
    });

  const markup = () => {
    const isWhole = document.readyState !== "loading" && location.protocol !== "about:";
    if (!isWhole || !document.documentElement || document.querySelector("parsererror")) return null;
    const shown = new Set(links().map((link) => link.getAttribute("href")));
    // After pushState, relative links start from the new address.
    if (location.pathname !== firstPath && !document.querySelector("base[href]")) {
      document.head?.prepend(element("base", location.href));
    }
    const extra = [
      ...roots().slice(1).map((root) => `<div>${root.innerHTML}</div>`),
      ...[...departures].filter((url) => !isWritten(url)).map((url) => element("a", url).outerHTML),
      ...[...scrolledPast].filter(([href]) => !shown.has(href)).map(([, link]) => link.outerHTML),
    ].join("");
    const html = document.documentElement.outerHTML;
    const end = html.lastIndexOf("</body>") < 0 ? html.length : html.lastIndexOf("</body>");
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    return (doctype + html.slice(0, end) + extra + html.slice(end)).toWellFormed();
  };

  Object.defineProperty(window, "__crawlkit", { value: Object.freeze({ roots, movedTo, hasGrown, scroll, markup }) });
})();
