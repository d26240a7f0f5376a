function __meshledger_offers
    set -l finished (commandline --current-process --tokenize --cut-at-cursor)
    set -l start (commandline --current-token --cut-at-cursor)
    printf '%s\n' $finished[2..] "$start" | meshledger complete
end

complete meshledger --no-files --condition 'count (__meshledger_offers)' --arguments '(__meshledger_offers)'
