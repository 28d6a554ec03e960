"""The catalogues that translate what participants see. The .po files are those that we ship."""
