"""Makes the course into a site, with Material for MkDocs. docs/maintaining.md describes it."""

LANGUAGES = ("en", "zh")
