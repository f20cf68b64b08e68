- name: Find the pods whose token the API server of cp1 rejects
  pods_with_stale_tokens:
    accepted: '{{ hostvars.cp1.signing_keys.accepted }}'
  register: stale
