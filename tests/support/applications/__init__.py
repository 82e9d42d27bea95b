"""Real applications with some content, each in a network namespace of its own. Tests that use them are `slow`."""
