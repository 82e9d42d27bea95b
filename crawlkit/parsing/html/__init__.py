"""Reading HTML as a browser does, with turbohtml."""
