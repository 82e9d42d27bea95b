"""What is requested next, and when: the scheduler, the limits, and each host's pace."""
