require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables", "imap4flags"];

# `sort` and `watch` put this keyword on what they move, from whatever machine.
if hasflag "$MailsiftJunk" {
    stop;
}
if environment :matches "imap.user" "*" {
    pipe :copy "teach.sh" ["spam", "${1}"];
}
