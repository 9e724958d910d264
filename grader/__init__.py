"""Generate and mark simple linear regression homework."""
