"""Reading HTML as a browser does, with lexbor."""
