#!/bin/sh
# -m leaves the body alone. What follows -- goes to spamc.
exec spamass-milter -m -p inet:7831@127.0.0.1 -- -p 783 -s 64000000
