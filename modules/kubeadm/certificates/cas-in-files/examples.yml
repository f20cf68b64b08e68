- name: Put the CAs that sign_cas has renewed on this host
  cas_in_files:
    certificates: '{{ signed.certificates }}'
