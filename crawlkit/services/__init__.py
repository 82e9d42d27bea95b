"""What the components of one crawler have in common. Each service has one job, and `shared` hands it out."""
