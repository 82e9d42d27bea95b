"""From a finding to the line of source that causes it, and to the edit that mends it."""
