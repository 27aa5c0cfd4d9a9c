"""Times every feature of promptls through the command line and the language server."""
