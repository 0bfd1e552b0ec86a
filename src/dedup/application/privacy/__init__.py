"""A person's rights under the GDPR."""
