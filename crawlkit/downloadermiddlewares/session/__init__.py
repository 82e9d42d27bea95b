"""A crawl that is signed in: getting a session, noticing that it is lost, and getting it back."""
