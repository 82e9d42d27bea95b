"""The watch over each host: does a page that was good still answer as it did?"""
