"""`render=true`: running a page's scripts in Chromium. The browser has no network; crawlkit fetches for it."""
