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

  window.navigation?.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) return;
    event.preventDefault();
    if (event.navigationType !== "reload") departures.add(event.destination.url);
  });
  // Submitting a form stops the parser even if the navigation is then cancelled.
  HTMLFormElement.prototype.submit = () => {};
  addEventListener("submit", (event) => event.preventDefault());
  window.close = history.back = history.forward = history.go = () => {};

  const LONGEST_AWAITED_TIMER = 2000;
  const { setTimeout, clearTimeout, clearInterval } = window;
  const timers = new Set();
  window.setTimeout = (action, delay, ...rest) => {
    const id = setTimeout(action, delay, ...rest);
    if (!(delay > LONGEST_AWAITED_TIMER)) {
      timers.add(id);
      setTimeout(() => timers.delete(id), delay);
    }
    return id;
  };
  window.clearTimeout = (id) => void (timers.delete(id), clearTimeout(id));
  window.clearInterval = (id) => void (timers.delete(id), clearInterval(id));

  let changes = 0;
  const observer = new MutationObserver(() => changes++);
  const observed = new WeakSet();
  const hrefs = new Set();
  const firstPath = location.pathname;

  // The document and every open shadow root in it.
  const roots = () => {
    const found = [document];
    for (const root of found) {
      for (const element of root.querySelectorAll("*")) if (element.shadowRoot) found.push(element.shadowRoot);
    }
    return found;
  };

  const state = () => {
    for (const root of roots()) {
      if (!observed.has(root)) {
        observed.add(root);
        observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
        changes++;
      }
      for (const link of root.querySelectorAll("[href]")) hrefs.add(link.getAttribute("href"));
    }
    return { loaded: document.readyState === "complete", timers: timers.size, changes, links: hrefs.size };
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
    if (!document.documentElement || document.querySelector("parsererror")) return null;
    // After pushState, relative links start from the new address.
    if (location.pathname !== firstPath && !document.querySelector("base[href]")) {
      document.head?.prepend(element("base", location.href));
    }
    const extra = [
      ...roots().slice(1).map((root) => `<div>${root.innerHTML}</div>`),
      ...[...departures].filter((url) => !isWritten(url)).map((url) => element("a", url).outerHTML),
    ].join("");
    const html = document.documentElement.outerHTML;
    const end = html.lastIndexOf("</body>") < 0 ? html.length : html.lastIndexOf("</body>");
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    return (doctype + html.slice(0, end) + extra + html.slice(end)).toWellFormed();
  };

  Object.defineProperty(window, "__crawlkit", { value: Object.freeze({ state, markup }) });
})();
