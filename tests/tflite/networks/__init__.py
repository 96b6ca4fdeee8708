"""Makers of small random TFLite models, by topic. Each is a function marked with `@maker`."""
