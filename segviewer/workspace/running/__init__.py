"""Running a document in the background."""
