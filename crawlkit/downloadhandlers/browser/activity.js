// Runs before the page's own scripts. It keeps count of the work that they have begun, for waiting.py.
(() => {
  if (window !== top) return;

  const { setTimeout, setInterval, clearTimeout, Worker } = window;
  const postTask = scheduler.postTask.bind(scheduler);

  const timers = new Map(); // id -> delay in milliseconds
  window.setTimeout = (action, delay, ...rest) => {
    const id = setTimeout(action, delay, ...rest);
    timers.set(id, Number(delay) || 0);
    setTimeout(() => timers.delete(id), delay);
    return id;
  };
  window.setInterval = (action, delay, ...rest) => {
    const id = setInterval(action, delay, ...rest);
    timers.set(id, Math.max(Number(delay) || 0, 4)); // it repeats by the clock, not until some work is done
    return id;
  };
  window.clearTimeout = window.clearInterval = (id) => {
    timers.delete(id);
    clearTimeout(id);
  };

  const pendingCallbacks = (requestName, cancelName) => {
    const [request, cancel, pending] = [window[requestName], window[cancelName], new Set()];
    window[requestName] = (action, ...rest) => {
      const run = (argument) => {
        pending.delete(id);
        action(argument);
      };
      const id = request(run, ...rest);
      pending.add(id);
      return id;
    };
    window[cancelName] = (id) => {
      pending.delete(id);
      cancel(id);
    };
    return pending;
  };
  const frames = pendingCallbacks("requestAnimationFrame", "cancelAnimationFrame");
  const idleCallbacks = pendingCallbacks("requestIdleCallback", "cancelIdleCallback");

  // The browser does these on other threads, so the page's own looks idle meanwhile.
  let jobs = 0;
  const countJobs = (owner, names) => {
    for (const name of names) {
      const begin = owner[name];
      owner[name] = function (...parameters) {
        const job = begin.apply(this, parameters);
        jobs++;
        return job.finally(() => jobs--);
      };
    }
  };
  countJobs(Response.prototype, ["arrayBuffer", "blob", "json", "text"]);
  countJobs(WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]);

  const silentWorkers = new Set(); // they have not spoken since they were started or spoken to
  window.Worker = class extends Worker {
    constructor(...parameters) {
      super(...parameters);
      silentWorkers.add(this);
      for (const type of ["message", "error"]) this.addEventListener(type, () => silentWorkers.delete(this));
    }
    postMessage(...parameters) {
      silentWorkers.add(this);
      super.postMessage(...parameters);
    }
    terminate() {
      silentWorkers.delete(this);
      super.terminate();
    }
  };

  let changes = 0;
  const observer = new MutationObserver(() => changes++);
  const observed = new WeakSet();
  const hrefs = new Set();

  const state = () => {
    for (const root of __crawlkit.roots()) {
      if (!observed.has(root)) {
        observed.add(root);
        observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
        changes++;
      }
      for (const link of root.querySelectorAll("a[href], area[href]")) hrefs.add(link.getAttribute("href"));
    }
    let shortestTimer = Infinity;
    for (const delay of timers.values()) shortestTimer = Math.min(shortestTimer, delay);
    return {
      working: document.readyState !== "complete" || jobs > 0 || idleCallbacks.size > 0 || shortestTimer <= 1,
      expecting: frames.size > 0 || silentWorkers.size > 0,
      timer: shortestTimer / 1000,
      changes,
      links: hrefs.size,
    };
  };

  // A background task runs only when the page has no other task ready, however long those take.
  const sample = () => postTask(state, { priority: "background" });

  Object.defineProperty(window, "__crawlkitSample", { value: sample });
})();
