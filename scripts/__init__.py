"""Scripts for developers. Installing the project puts them on the path, so they import one another."""
