"""What every other folder needs: errors, files, wording, and how a setting is declared."""
