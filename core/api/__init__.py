"""What every HTTP API shares: credentials, parameters, errors and the OpenAPI description."""
