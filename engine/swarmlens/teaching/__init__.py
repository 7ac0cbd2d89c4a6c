"""The paper rerun, the lesson, and the experiments worth showing."""
