"""Plans that a person chose by hand, in "Understood as" or in Explore."""
