"""What a comparison says, as a document that pages show and that is saved as HTML, Markdown or LaTeX."""
