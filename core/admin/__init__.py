"""The admin's shared parts, and the pages that govern the site."""
