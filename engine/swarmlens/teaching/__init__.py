"""What the dashboard teaches: the lesson, the experiments worth showing, and Clerc's paper run again."""
