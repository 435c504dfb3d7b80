#!/bin/sh
# List the messages of a trial that only one of the two filters calls spam.
find /var/vmail -type f \( -path '*/cur/*' -o -path '*/new/*' \) -exec awk '
    FNR == 1 { ours = ""; theirs = 0 }
    /^X-Mailsift-Verdict:/ { ours = $2 }
    /^X-Spam-Flag: YES/ { theirs = 1 }
    /^\r?$/ {
        if (ours == "spam;" && !theirs) print "only mailsift:", FILENAME
        if (ours != "" && ours != "spam;" && theirs) print "only SpamAssassin:", FILENAME
        nextfile
    }' {} +
