"""Intervals, the audit's correction and tests of change. Everything here takes arrays."""
