"""Work that is done in other processes, on this machine or on others."""
