"""What texts are about: themes, each of which is a name and some phrases."""
