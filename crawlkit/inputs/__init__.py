"""What is crawled: a live site, a folder, a repository or a list."""
