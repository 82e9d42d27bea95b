"""The profiles that ship with crawlkit, one TOML file each."""
