"""Every choice that the encoder makes. No decoder depends on any, so each may improve in any release."""
