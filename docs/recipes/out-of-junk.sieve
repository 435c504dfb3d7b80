require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables"];

# A move to Trash does not make mail good.
if allof (environment :is "imap.mailbox" ["INBOX", "Archive"],
          environment :matches "imap.user" "*") {
    pipe :copy "teach.sh" ["ham", "${1}"];
}
