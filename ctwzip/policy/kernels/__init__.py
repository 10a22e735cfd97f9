"""Quick looks at a block, which steer the policy."""
