"""One module for each subcommand of `leadline`; each exposes a click command named `command`."""
