"""The ways in: passwords and second factors, single sign-on, the provider's access tokens, and bots' users."""
