#!/bin/sh
exec /usr/bin/spamc -p 783 -s 64000000 -L "$1" -u "$2"
