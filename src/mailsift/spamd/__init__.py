"""A server for SpamAssassin's spamd protocol. One process talks to clients, and workers judge."""
