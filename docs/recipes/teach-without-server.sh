#!/bin/sh
exec /usr/local/bin/mailsift learn "--$1" --moved --home "/var/lib/mailsift/users/$2" -
