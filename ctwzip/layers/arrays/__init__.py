"""The layer of arrays: stretches of numbers leave a block, and each is predicted from its neighbours."""
