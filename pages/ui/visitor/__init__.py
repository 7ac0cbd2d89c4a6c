"""One visitor's session and address, and how visitors share the server."""
