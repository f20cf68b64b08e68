- name: Renew the certificates that expire within 90 days
  renew_certificates:
    within_days: 90
  register: renewed
