"""From a brief to glasses worth melting."""
