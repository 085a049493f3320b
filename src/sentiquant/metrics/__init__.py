"""Every metric of both competitions, for rows and for shares."""
