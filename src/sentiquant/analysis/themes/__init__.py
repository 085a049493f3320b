"""What texts are about: frames of themes, and finding and matching them."""
