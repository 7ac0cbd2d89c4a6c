"""What the dashboard's server does besides running pages."""
