#!/bin/sh
# Build the site's model from every user's Maildir. Run it again each night.
set -e
mailsift learn --home /var/lib/mailsift/site /var/vmail/*/Maildir
mailsift allow --home /var/lib/mailsift/site --spamassassin /etc/spamassassin/local.cf
