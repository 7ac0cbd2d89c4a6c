"""What the dashboard's server does besides drawing pages: live runs, visitors' studies and its own web routes."""
