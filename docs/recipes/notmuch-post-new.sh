#!/bin/sh
# notmuch knows a message by its Message-ID, which spam can copy: so all copies must agree.
mailsift triage "$HOME/Maildir" --json | jq -rs '
    map(select(.message_id)) | group_by(.message_id)[]
    | (if all(.verdict == "spam") then "+sift/spam"
       elif any(.verdict != "ham") then "+sift/unsure"
       elif any(.important) then "+sift/important"
       else "" end) as $tag
    | (.[0].message_id[1:-1] | gsub("\""; "\"\"")) as $id
    | "-sift/spam -sift/unsure -sift/important \($tag) -- id:\"\($id)\""
' | notmuch tag --batch
