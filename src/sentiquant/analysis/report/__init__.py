"""Figures and single-file HTML reports. The only package that imports Matplotlib."""
