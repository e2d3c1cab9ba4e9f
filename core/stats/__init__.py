"""Figures about sessions, for the person and, if they opt in, for telemetry."""
