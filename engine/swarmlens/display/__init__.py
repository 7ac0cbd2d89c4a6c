"""Charts, reports and the glossary. They draw what the analysis has computed."""
