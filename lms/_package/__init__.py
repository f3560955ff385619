"""Zip files that an LMS imports: around a web build, or pointing at a drillkit server."""
