about: The key that signs service-account tokens is deleted. A new one would void every token.
plant:
  - cp1: keep $P/sa.key; rm $P/sa.key
shows:
  cp1: |-
    [ ! -e $P/sa.key ]
cause: { check: ca-missing, host: cp1, says: 'sa.key is missing' }
undo:
  - cp1: put_back $P/sa.key
