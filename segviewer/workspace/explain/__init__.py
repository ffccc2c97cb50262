"""What each method adds to the two pictures. All of it is drawn from the real run."""
