- name: Reissue the certificates for the new addresses
  addresses_in_certificates:
    mapping: '{{ move.mapping }}'
