"""Where answers come from: the network, a folder, a browser, or the workers of a shared crawl."""
