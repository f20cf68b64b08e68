- name: Go on only with a healthy cluster
  check_health: { skip: [cert-expiry] }
