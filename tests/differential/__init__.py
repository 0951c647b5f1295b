"""The differential suite; docs/design/differential.md describes it."""
