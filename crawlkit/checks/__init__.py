"""What follows from a crawl's record: depths, what is fit to publish, and the findings."""
